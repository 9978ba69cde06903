/* Limits on a command and all its children, by a control group. */
#pragma once

#include <sys/types.h>

#include "util/base.h"

/* 0 is no limit. */
struct run_limits {
    uint64_t memory; /* bytes, with no swap beside them */
    uint64_t millicpus;
    uint64_t pids; /* processes and threads */
};

/* Moves the process into a systemd scope, or else into a group in or beside its own, and checks
 * that the kernel has the limits. `helpers` of wsfs's own do not count against the pids. *group,
 * which the caller owns, is that group's directory, or stays NULL without limits. */
int run_limits_impose(const struct run_limits *wanted, pid_t pid, unsigned helpers, char **group);
/* How many of the group's processes the kernel has ended for lack of memory. */
uint64_t run_limits_kills(const char *group);
/* For AUTO, once its processes are gone. */
void run_group_drop(char **group);
