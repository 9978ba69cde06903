/* The last part of follow_host: moving one checkout's branch and index. */
#pragma once

#include "sync/gitdir/repo_pair.h"
#include "sync/gitdir/write.h"

struct following {
    const struct repo *top;
    const struct gitwriter *writer;
    const struct scan_layout_checkout *scanned; /* in the new scan */
    struct gitdir host;                         /* the same */
    struct repo_pair pair;                      /* read, and not yet open */
    struct strings *notes;
};

/* -EAGAIN, with the reason, if they have to stay where they are. */
int advance_branch(struct following *f);
