/* What has left a base without an edit may come back: a stash is popped, a branch checked out
 * again, a sparse checkout widened. It was merged before, so it then returns to the base too. Two
 * small trees keep it, to which the stored base has links. */
#pragma once

#include "client/view.h"
#include "sync/git/checkout.h"

#define LINK_PARKED_WITH "parked/with"
#define LINK_PARKED_WITHOUT "parked/without"

/* Both are NULL while nothing is parked. */
struct parked {
    struct view *with, *without;
};

int parked_load(struct view *base, struct parked *out);
int parked_store(struct view *base, const struct parked *parked);
void parked_drop(struct parked *parked);

/* Notes how the file differs between the two views. */
int parked_add(struct parked *parked, const char *path, struct view *with, struct view *without);

/* Puts back into `base` each change that the workspace has again, and forgets those. */
int parked_return(struct parked *parked, struct checkout *checkout, struct view *base,
                  struct view *work);
