/* Telling the untracked cache in a scan's index where its workspace is. */
#pragma once

#include "overlay/volume/volume.h"
#include "sync/git/oid.h"

/* What a scan notes of its index. */
struct index_location {
    uint64_t id_len, size;
    struct timespec written;
    uint64_t cache_at; /* the offset of the cache's data, or 0 if there is none */
    struct oid sum, users_rules, exclude;
};

int index_location_note(struct volume *tree, const struct index_location *location);
/* For git at that path, in the sandbox or with the user's own settings. It leaves an index alone
 * that has changed since the scan. Else it changes bytes but no attribute, and sets *inode. */
int index_location_set(struct volume *volume, const char *worktree, bool sandboxed,
                       uint64_t *inode);
