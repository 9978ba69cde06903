/* Which steps wrote the pieces of a file's change. */
#pragma once

#include "sync/log/steps.h"
#include "sync/review/pieces.h"

struct blame {
    /* Step numbers, or 0: by line of the workspace's text, and by line of the base's. */
    uint64_t *added_by, *removed_by;
    uint64_t last, moded, renamed; /* the latest steps to write the file, chmod it and move it */
};

/* Whether the step wrote at the path, or moved a directory above it. */
bool blame_step_touches(const struct history_step *step, const char *path);
int blame_file(const struct step_log *log, struct checkout *checkout, const struct pieces *file,
               struct blame *out);
void blame_drop(struct blame *blame);

/* Whether the step has a part in the piece. */
bool blame_names(const struct blame *blame, const struct piece *piece, uint64_t step);
