/* The --branch form of `wsfs merge`. */
#pragma once

#include "cli/cli.h"
#include "sync/exchange/branch.h"

/* Completes the request from the options "branch", "message" and "dry-run", carries it out, and
 * returns what a command does. */
int cli_merge_branch(const struct cli *cli, struct branch_request *request);
