/* Starting processes with more control than util/process.h gives. */
#pragma once

#include "util/process.h"

enum {
    CHILD_FDS_MAX = 8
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

/* Forks a process that has one thread. Of the descriptors above stderr the child keeps only `keep`,
 * and it has no stdin or stdout. Returns 1 in the child, which must end with _exit. */
int child_helper(const int *keep, size_t count, struct process *child);

/* Gives every signal its default handling and unblocks it. */
void child_reset_signals(void);

/* Where this program is. The caller owns *out. */
int child_own_path(char **out);
