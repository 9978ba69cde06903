/* A working tree's DESK: the lock that merges take turns by, and settling what one left there. */
#pragma once

#include "client/client.h"
#include "sync/apply/apply_log.h"

struct desk {
    const struct repo *repo; /* NULL until it is open */
    struct client *client;
    int fd, top; /* DESK, which is locked, and the working tree */
};

/* Whatever moves a base holds this. Without `wait`, -EWOULDBLOCK if another command has it. It
 * settles an interrupted merge as merge_recover does. */
int desk_open(const struct repo *repo, struct client *client, bool wait, struct desk *out,
              struct buf *notice);
void desk_drop(struct desk *desk);

/* Finishes a committed intent, and rolls back any other. `saved` is as for moves_take_back. */
int desk_settle(const struct desk *desk, const struct intent *intent, struct buf *saved);

/* Where the merge with this id keeps files whose secrets it replaced, until the next merge. */
char *desk_kept_name(uint64_t id);
