/* Turning one checkout of a pulled workspace commit into files and git data, in private views. */
#pragma once

#include "sync/exchange/ws_commit.h"

struct unpacking {
    struct export *export;
    struct quarantine *fetched; /* has the workspace commit */
    struct oid ws_commit;
    struct view *base, *files;
    bool fresh; /* the views are copies of a scan, whose branches are the repository's */
};

/* Judges what `to` would bring. Unless the findings then block, takes the views there from `from`,
 * whose commits describe them as they are. */
int unpack_checkout_commits(const struct unpacking *job, struct repo_pair *pair,
                            const struct checkout_commits *from, const struct checkout_commits *to);
