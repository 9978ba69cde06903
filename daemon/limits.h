/* The daemon serves every agent of a repository, so it must not keep the limits that were meant for
 * the one command that happened to start it. */
#pragma once

#include "util/buf.h"

/* Call while the process has one thread. It sheds the umask, rlimits, priorities and processors as
 * far as it may, and appends what is left of them, in words. */
void limits_shed(struct buf *left);
/* Moves to a control group of its own, if it may and WSFS_CGROUP is not "keep". Only the unified
 * hierarchy is ever left. */
void limits_leave_cgroup(void);
