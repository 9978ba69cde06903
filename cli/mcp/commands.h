#pragma once

#include "cli/cli.h"

extern const struct cli_command cli_mcp_command, cli_hook_command, cli_complete_command;
