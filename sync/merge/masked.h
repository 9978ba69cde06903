/* A plan sees placeholders, and the working tree has real values: this is the way between them. */
#pragma once

#include "sync/apply/to_host.h"
#include "sync/gate/gate.h"
#include "sync/merge/plan.h"

struct masking {
    struct gate gate; /* open, on the scan that is merged into */
    struct real_files real;
    struct real_files kept; /* for a revert: what the merge had replaced */
};

void masking_drop(struct masking *masking);

/* A value that the workspace wrote and an earlier merge took is real in the base and in theirs, and
 * a placeholder in ours. This makes it one in all three, so both must be private copies. */
int masking_align(const struct masking *masking, const struct plan *plan);
/* Fills in `real` for each change to a file with placeholders, and holds or refuses what touches a
 * secret. `base` is the plan's. */
int masking_restore(struct masking *masking, const struct changeset *set, struct view *base);
