/* The --branch form of `wsfs merge`. */
#pragma once

#include "cli/cli.h"

/* Does the whole of it after cli_connect_to, and returns what a command does. It takes the
 * workspace from cli->args and the pathspecs from cli->rest, and reads the options "branch",
 * "dry-run", "allow" and "message". */
int cli_merge_branch(struct cli *cli);
