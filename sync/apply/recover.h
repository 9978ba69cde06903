/* Settling a merge into the working tree that was interrupted. */
#pragma once

#include "client/client.h"
#include "sync/git/repo.h"

/* Finishes or rolls back such a merge, and appends a sentence that says which to `notice`. It waits
 * for one that is still writing. With nothing to do it costs one failed system call. */
int merge_recover(const struct repo *repo, struct client *client, struct buf *notice);
