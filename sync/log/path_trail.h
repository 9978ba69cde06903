/* The past of a few paths, at a cost that follows the writes to them and not all the others. Its
 * views are true to their moments only at those paths. */
#pragma once

#include "sync/log/step_walk.h"

struct trail_write {
    uint64_t row;
    const struct history_step *step;
    bool touches; /* one of the paths, and not only a name that it needs on the way */
};

struct path_trail {
    struct step_walk *walk;
    struct history steps;           /* as from history_of_paths */
    VEC(struct trail_write) writes; /* by row: those not yet taken back */
    struct view *view;              /* after the last of them */
};

/* Covers the latest `most` steps that touched the paths. A path may be the name of a link. Borrows
 * the walk, which it takes where a file has changed under a name that it cannot follow. */
int path_trail_open(struct step_walk *walk, const char *const *paths, size_t most,
                    struct path_trail *out);
void path_trail_drop(struct path_trail *trail);
/* Goes back over the next unbroken run of one step's writes to the paths. *step is NULL at the end.
 */
int path_trail_back(struct path_trail *trail, const struct history_step **step,
                    struct step_views *out);
/* Goes back over all of them, so that trail->view is the oldest. */
int path_trail_finish(struct path_trail *trail);
