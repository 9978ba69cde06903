#include "cli/mcp/commands.h"

const struct cli_command *const cli_mcp_commands[] = { &cli_mcp_command, &cli_hook_command,
                                                       &cli_complete_command, NULL };
