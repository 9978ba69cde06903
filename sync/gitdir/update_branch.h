/* The last part of gitdir_update: moving one checkout's branch and index. */
#pragma once

#include "sync/gitdir/repo_pair.h"
#include "sync/gitdir/write.h"

struct gitdir_updating {
    const struct repo *top;
    const struct gitdir_writer *writer;
    const struct scan_layout_checkout *scanned; /* in the new scan */
    struct gitdir host;                         /* the same */
    struct repo_pair pair;                      /* read, and not yet open */
    struct strings *notes;
};

/* -EAGAIN, with the reason, if they have to stay where they are. */
int gitdir_update_branch(struct gitdir_updating *f);
