/* Turning one checkout of a pulled parcel into files and git data, in private views. */
#pragma once

#include "sync/exchange/ws_commit.h"

struct unpacking {
    struct carry *carry;
    struct quarantine *fetched; /* has the parcel */
    struct oid parcel;
    struct view *base, *files;
    bool fresh; /* the views are copies of a scan, whose branches are the repository's */
};

/* Judges what `to` would bring. Unless the findings then block, takes the views there from `from`,
 * whose commits describe them as they are. */
int unpack_stage(const struct unpacking *job, struct repo_pair *pair, const struct stage *from,
                 const struct stage *to);
