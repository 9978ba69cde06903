/* A working tree's MERGE_DIR: the lock that merges take turns by, and settling what one left. */
#pragma once

#include "client/client.h"
#include "sync/apply/apply_log.h"

struct merge_lock {
    const struct repo *repo; /* NULL until it is open */
    struct client *client;
    int fd, top; /* MERGE_DIR, which is locked, and the working tree */
};

/* Whatever moves a base holds this. Without `wait`, -EWOULDBLOCK if another command has it. It
 * settles an interrupted merge as merge_recover does. */
int merge_lock_take(const struct repo *repo, struct client *client, bool wait,
                    struct merge_lock *out, struct buf *notice);
void merge_lock_drop(struct merge_lock *lock);

/* Finishes or rolls back a merge that was interrupted, rolls back such a step in a workspace, and
 * appends a sentence that says which to `notice`. It waits for a merge that is still writing. */
int merge_recover(const struct repo *repo, struct client *client, struct buf *notice);
/* Finishes a committed log, and rolls back any other. `saved` is as for apply_renames_take_back. */
int merge_lock_settle(const struct merge_lock *lock, const struct apply_log *log,
                      struct buf *saved);

/* Where the merge with this id keeps files whose secrets it replaced, until the next merge. */
char *merge_lock_kept_name(uint64_t id);
