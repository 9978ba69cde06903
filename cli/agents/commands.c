#include "cli/agents/commands.h"

const struct cli_command *const cli_agent_commands[] = {
    &cli_run_command,
    &cli_attach_command,
    &cli_send_command,
    &cli_wait_command,
    &cli_try_command,
    &cli_approve_command,
    &cli_kill_command,
    &cli_publish_command,
    &cli_mark_command,
    &cli_job_command,
    &cli_pane_command,
    &cli_detached_command,
    NULL,
};
