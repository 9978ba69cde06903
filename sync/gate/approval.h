/* The changes to a working tree that need a person's approval, and those that none can give. */
#pragma once

#include "sync/git/pathspec.h"
#include "sync/merge/outcome.h"
#include "sync/merge/selection.h"

/* What --allow approved: paths as a merge prints them, and from the current directory. */
struct approvals {
    struct map exact;
    struct pathspec *pathspec;
    bool everything;
};

int approvals_add_words(struct approvals *approvals, const struct repo *repo,
                        const struct strings *words);
void approvals_drop(struct approvals *approvals);

struct holds {
    const struct changeset *set; /* from a scan of the working tree to the result */
    struct approvals *approvals;
    struct outcome *outcome;
};

/* Holds the path, unless it is approved. Further reasons for one path join the first. */
void holds_raise(const struct holds *holds, const char *path, const char *reason);

/* What the host would execute. */
int holds_find_hazards(const struct holds *holds);
/* Changes that discard what the user had not committed when the workspace took it over. */
int holds_find_discards(const struct holds *holds, const struct selection *selection,
                        const char *name);
