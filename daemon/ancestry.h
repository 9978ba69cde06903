/* Where workspaces come from. Each has LINK_FORKED_FROM, and a note that says whose state that is.
 */
#pragma once

#include "overlay/volume/history.h"

/* A tree as of one instant. */
struct state {
    struct volume *volume; /* a reference */
    uint64_t moment;       /* in the life of its workspace; 0 if it is not a workspace's state */
};

static inline void state_drop(struct state *state)
{
    volume_drop(&state->volume);
}

/* Records in a new workspace's scratch volume that it starts from `origin`, which nobody may change
 * any more. `from_base` says that it is no scan, though no workspace's state either. */
int ancestry_begin(struct volume *volume, const struct state *origin, bool from_base);
/* The latest state that both descend from; for those that share none, the older of their scans. */
int ancestry_common(const struct state *a, const struct state *b, struct volume **out);
/* For git's fsmonitor hook: if `token` is that of the scan that the volume descends from, appends
 * the paths that may differ from that scan's index, each ended by a NUL. */
int ancestry_changed_since_scan(struct volume *volume, const char *token, struct buf *out);
