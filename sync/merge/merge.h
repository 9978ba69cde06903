/* Merging a workspace into the working tree or into another workspace, and taking that back. */
#pragma once

#include "client/workspace.h"
#include "sync/apply/merge_lock.h"
#include "sync/base/base.h"
#include "sync/gate/gate.h"
#include "sync/merge/outcome.h"
#include "sync/merge/selection.h"

struct merge {
    const struct merge_lock *lock;
    const struct workspace *workspace; /* the one that is merged */
    struct base *base;                 /* the selection's; the merge moves its footings */
    struct selection *selection;
    struct merge_options options;
    struct gate_approvals *approvals;
    /* If set, may hold more of what is taken, which has renames. */
    int (*hold)(const struct gate *gate, const struct changeset *taken, struct view *work);
    /* If set, judges the result before it is written: 1 to go on, 0 to stop. */
    int (*check)(void *context, struct view *result);
    void *context;
};

int merge_to_host(const struct merge *merge, struct outcome *out);
/* `ours` is the present of `target`, and the selection's base comes from lineage_base. */
int merge_to_workspace(const struct merge *merge, const struct workspace *target, struct view *ours,
                       struct outcome *out);
/* Appends the name of the workspace that has the changes again. */
int merge_revert(const struct merge_lock *lock, struct checkout *checkout,
                 const struct merge_options *options, struct outcome *out, struct buf *name);

/* Whether a package manager writes the file, by its name. */
bool merge_is_lockfile(const char *path);
