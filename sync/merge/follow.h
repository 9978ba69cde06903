/* Planning where an update takes the branch and the index of one checkout. */
#pragma once

#include "sync/base/ground.h"
#include "sync/gitdir/update_branch.h"
#include "sync/merge/plan.h"

struct follow {
    struct ground *ground;   /* whose `host` is the commit to follow */
    const struct plan *plan; /* of the files: the base, the workspace and the host */
    struct view *result;
    const struct branch_moves *planned; /* has those of its submodules */

    /* Paths in this checkout, from its top. */
    struct strings conflicts; /* that the plan wrote out */
    struct strings marked; /* unmerged in the index, and still with an earlier update's markers */
    struct dircache index; /* the workspace's */

    struct oid tree; /* that the index is to describe, conflicts aside */
    struct branch_move move;
};

/* Adds a move unless both stay as they are; call it for submodules first. -EAGAIN, with the reason,
 * if they have to. */
int follow_plan(struct ground *ground, const struct plan *plan, struct view *result,
                struct branch_moves *out);

/* follow_index.c */
/* Fills in the three that describe the index. */
int follow_read_index(struct follow *follow);
/* Fills in move.index, and adds the sides of each conflict to move.objects. Returns 1 if the index
 * changes, else 0. */
int follow_make_index(struct follow *follow);
/* Puts a view's file into the quarantine. The mode is 0 if it has none. */
int follow_store_file(const struct follow *follow, struct view *view, const char *inner,
                      struct tree_edit *out);
