/* Which steps wrote the pieces of a file's change. */
#pragma once

#include "sync/log/path_trail.h"
#include "sync/review/pieces.h"

struct blame {
    struct history steps; /* that may be named, as from history_of_paths */
    /* Step numbers, or 0: by line of the workspace's text, and by line of the base's. */
    uint64_t *added_by, *removed_by;
    uint64_t last, moded, renamed; /* the latest steps to write the file, chmod it and move it */
};

int blame_file(struct step_walk *walk, struct checkout *checkout, const struct pieces *file,
               struct blame *out);
void blame_drop(struct blame *blame);

/* Whether the step has a part in the piece. */
bool blame_names(const struct blame *blame, const struct piece *piece, uint64_t step);
