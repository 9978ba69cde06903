/* The outcome of `wsfs try`, in order and in print. */
#pragma once

#include "cli/agents/job.h"
#include "sync/diff/patch.h"

struct attempt {
    const struct workspace *workspace;
    size_t index; /* from 1 */
    char *output, *check_output;
    struct job_result command, check;
    bool checked;
    bool measured;
    struct patch_totals diff; /* before the check */
    char *error;              /* why wsfs could not run it, or NULL */
};

bool attempt_passed(const struct attempt *attempt);
/* One word. */
const char *attempt_result(const struct attempt *attempt);

/* Best first. */
void ranking_sort(struct attempt *attempts, size_t count);
void ranking_print(const struct attempt *attempts, size_t count, bool json);
/* One element of what that prints as JSON. */
json_t *attempt_json(const struct attempt *attempt);
