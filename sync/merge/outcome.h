/* What a merge, an update, an undo or a restore did, or would do. */
#pragma once

#include "sync/diff/changeset.h"
#include "sync/model/findings.h"

struct outcome_file {
    char status; /* A, D, M or T */
    char *path;
    bool ignored; /* and no masked file */
};

struct outcome {
    VEC(struct outcome_file) files; /* by path */
    struct findings findings;
    struct strings redacted; /* paths whose changes hold a real secret */
    size_t ignored;          /* changed files that stay behind because they are ignored */
    bool refused;            /* a finding, or a check, stopped it: nothing was written */
    uint64_t step;           /* of the workspace that was written to, or 0 */
};

struct merge_options {
    bool dry_run;
    bool markers;        /* conflicts are written out, and stop nothing */
    const char *command; /* to label a step with */
};

/* Lists the files in which the views differ, ignored ones too, and leaves them in *set. */
int outcome_list(struct outcome *outcome, struct checkout *checkout, struct view *before,
                 struct view *after, struct changeset *set);
/* Sets `refused` by the findings. Returns whether to go on and write. */
bool outcome_decide(struct outcome *outcome, const struct merge_options *options);
void outcome_drop(struct outcome *outcome);
