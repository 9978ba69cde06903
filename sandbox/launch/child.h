/* Starting processes with more control than util/process.h gives. */
#pragma once

#include "util/process.h"

enum {
    CHILD_FDS_MAX = 64
};

struct child_spec {
    const char *path;
    char *const *argv;
    char *const *env;
    const int *fds; /* become 0, 1, 2 and so on; a negative one is /dev/null */
    size_t fd_count;
    const int *network; /* a namespace to start in, or NULL */
    bool new_session;
};

/* The child starts in "/". Safe from any thread. */
int child_start(const struct child_spec *spec, struct process *child);

/* Moves a process that has one thread into a network namespace, and into the user namespace that
 * owns it. It leaves no message, so a new child may call it. */
int child_enter_network(int network);

/* Forks a process that has one thread. In both, child->in is a channel to the other; child->pid is
 * 0 in the new one. That has no stdin or stdout, and above stderr only these descriptors. */
int child_helper(const int *listeners, size_t count, int other, struct process *child);

/* Where this program is. The caller owns *out. */
int child_own_path(char **out);
