/* Control groups of the unified hierarchy, and systemd's scopes. */
#pragma once

#include <sys/types.h>

#include "util/buf.h"

/* The directory of a process's group, or NULL. The caller owns it. */
char *cgroup_directory_of(pid_t pid);
bool cgroup_has_systemd(void);
/* Has systemd move the process into a new scope, and waits for that. Each property is three words
 * for busctl: a name, a type and a value. `properties` may be NULL. */
int cgroup_enter_scope(pid_t pid, const char *unit, const struct strings *properties,
                       int64_t patience);
/* Writes one of a group's files. */
int cgroup_write(const char *dir, const char *name, const char *text);
