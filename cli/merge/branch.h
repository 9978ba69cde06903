/* The --branch form of `wsfs merge`. */
#pragma once

#include "cli/cli.h"
#include "sync/exchange/branch.h"

/* Completes the request from the options "branch", "message" and "dry-run", carries it out, and
 * returns what a command does. */
int cli_merge_branch(const struct cli *cli, struct branch_request *request);
/* What it prints with --json, but for the findings. */
json_t *cli_branch_json(const struct branch_request *request, const struct branch_result *result);
