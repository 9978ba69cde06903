/* A plan sees placeholders, and the working tree has real values: this is the way between them. */
#pragma once

#include "sync/apply/to_host.h"
#include "sync/gate/approval.h"
#include "sync/merge/plan.h"
#include "sync/model/secret_context.h"

struct masking {
    struct scan_report report; /* of the scan that is merged into */
    struct secret_context secrets;
    struct real_files real;
    struct real_files kept; /* for a revert: what the merge had replaced */
};

int masking_load(const struct repo *repo, struct view *host, struct masking *out);
void masking_drop(struct masking *masking);

/* A value that the workspace wrote and an earlier merge took is real in the base and in theirs, and
 * a placeholder in ours. This makes it one in all three, so both must be private copies. */
int masking_align(const struct masking *masking, const struct plan *plan);
/* Fills in `real` for each change to a file with placeholders, and holds or refuses what touches a
 * secret. `base` is the plan's. */
int masking_restore(struct masking *masking, const struct holds *holds, struct view *base);
/* Holds changes that write out a real secret or add a hidden file, and warns of placeholders. */
int masking_inspect(const struct masking *masking, const struct holds *holds);
