/* Giving a prompt to a workspace's agent, whether it runs or has ended. */
#pragma once

#include "cli/cli.h"

enum {
    TELL_MAX = 64 << 10 /* it must fit in one argument */
};

struct told {
    bool was_resumed; /* or else it was typed to the detached run */
    int exit_status;  /* of a session that was resumed */
};

/* A resumed session has this process's terminal, and ends before this returns. With --json its
 * output goes to stderr. */
int agent_tell(const struct cli *cli, const struct workspace *workspace, const char *prompt,
               struct told *out);
