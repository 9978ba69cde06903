/* A step of wsfs's own in a workspace, which happens whole or not at all. A note in the catalog
 * stands while it is written. If it fails it is rolled back at once, and if it is killed, by the
 * next command that takes the merge lock. What other programs have written meanwhile stays. */
#pragma once

#include "sync/apply/to_mount.h"

struct whole_step {
    const struct repo *repo; /* whose merge lock the caller holds */
    const char *kind, *command;
    struct mount_change change;
    /* Writes the rest of the step: the links that go with the files, or more through the mount. */
    int (*finish)(void *context, struct view *live);
    void *context;
};

/* Ctrl-C waits until it returns. *number, if wanted, is 0 if the step did nothing. */
int whole_step_write(const struct whole_step *step, uint64_t *number);

/* 1 if such a step is under way or was interrupted, in any workspace; else 0. */
int whole_step_any(struct client *client);
/* Rolls back those that began under this repository's lock, and appends a sentence for each. */
int whole_step_recover(const struct repo *repo, struct client *client, struct buf *notice);
/* Fails if the workspace is part of the way through one. */
int whole_step_check(struct client *client, const struct workspace *workspace);
