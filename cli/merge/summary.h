/* How the commands of this folder tell what they did. */
#pragma once

#include "cli/findings.h"
#include "sync/merge/outcome.h"

struct summary {
    const struct cli *cli;
    struct checkout *checkout;
    const struct merge_options *options;
    const char *workspace;
    const char *target;  /* the workspace that was written to; NULL for the working tree */
    const char *done;    /* "merged 'a'" */
    const char *nothing; /* "'a' has nothing to merge" */
    const char *ignored; /* what became of outcome->ignored: "left out" */
    json_t *more;        /* further members of the JSON object, or NULL; borrowed */
    json_t *list;        /* if set, gets that object in place of stdout */
};

/* Files go to stdout and the rest to stderr. Returns the exit status. */
int summary_print(const struct summary *summary, const struct outcome *outcome);
