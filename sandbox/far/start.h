/* Starting a run's server, apart from the connection that asks for it, and in bubblewrap if wanted.
 */
#pragma once

#include "sandbox/link/control.h"
#include "util/process.h"

struct server_start {
    const char *folder;
    const struct far_greeting *greeting;
    bool is_confined;
    int listener, lock; /* lent */

    struct process process;
    int complaints; /* its stderr */
};

/* Both give -ENOEXEC where bubblewrap is missing or fails. */
int server_start(struct server_start *start);
int server_explain_failure(struct server_start *start);
