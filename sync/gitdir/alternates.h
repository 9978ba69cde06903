/* The sets of packs that a workspace's git looks through. */
#pragma once

#include "sync/gitdir/gitdir.h"
#include "sync/model/layout.h"

/* Rewrites the text of objects/info/alternates for a newer scan: with its set, and without the sets
 * that have no other object. Their directories stay, since a local clone may borrow from them.
 * `packs` is from layout_packs. */
int alternates_renew(const struct gitdir *dir, struct view *scan,
                     const struct scan_layout_checkout *scanned, const char *packs,
                     struct buf *text);
