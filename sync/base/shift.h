/* Moving a base by the difference between two commits. The pair must be confined, so that nothing
 * enters a base that the workspace could not read itself. */
#pragma once

#include "sync/base/ground.h"
#include "sync/base/parked.h"

struct shift {
    struct ground *ground;
    struct view *base;  /* a private copy */
    struct map *doubts; /* from a path to the reason, which is static */
    struct parked *parked;

    bool has_indexes;
    struct dircache index, inherited;
};

void shift_drop(struct shift *shift);

/* Where the base has a change of its own that conflicts, and the workspace lacks it, the file
 * becomes as in `to`: with an older base a merge may conflict, but loses nothing. */
int shift_apply(struct shift *shift, const struct oids *from, const struct oids *to);

/* Makes one file as a commit has it. The path counts from the top of the checkout. */
int shift_take(struct shift *shift, const struct oid *commit, const char *inner);

/* Appends how the merges of two sets of commits differ. */
int shift_edits(struct quarantine *q, const struct oids *from, const struct oids *to,
                struct tree_edits *out);

/* Passes a result on, but turns a file that is withheld, lost or too large into a doubt. */
int shift_excuse(struct shift *shift, const char *path, int result);
