/* Forks of one workspace start with the same work. Once one of them has brought that into the
 * working tree, it is merged for all. */
#pragma once

#include "client/workspace.h"
#include "sync/apply/last_merge.h"
#include "sync/merge/selection.h"

/* Appends the next base of each relative that shares something with what is accepted. */
int siblings_share(const struct workspace *workspace, const struct selection *selection,
                   struct shared_bases *out);

/* Appends their bases without what an earlier merge shared. */
int siblings_take_back(struct checkout *checkout, struct client *client,
                       const struct shared_bases *shared, struct shared_bases *out);
