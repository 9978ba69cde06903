/* A command in a workspace's sandbox, with this process's stdin, stdout and stderr. */
#pragma once

#include "cli/setup/setup.h"
#include "sandbox/launch/publish.h"

struct agent_session {
    const struct workspace *workspace; /* mounted */
    const struct strings *argv;
    const char *dir; /* relative to the top of the workspace */
    struct publisher *publisher;
    int lifeline; /* as in struct launch */
    bool is_detached;
    bool is_trial; /* as in struct job */
};

/* Returns the command's status, as from waitpid. It uses up the setup. `cli` is connected, and
 * stays so only for a session with a lifeline. */
int agent_session_run(struct cli *cli, struct setup *setup, const struct agent_session *session);
/* The same status as a shell gives it. */
int session_exit_status(int status);
