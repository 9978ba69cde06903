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
 * output goes to stderr. With --detach it only starts, in a terminal of its own. */
int agent_tell(const struct cli *cli, const struct workspace *workspace, const char *prompt,
               struct told *out);
