/* The paths that changed lately, as answers to git's fsmonitor hook (util/fsmonitor.h). Each answer
 * is a small file with an inode of its own, outside the volume. */
#pragma once

#include "overlay/volume/volume.h"

struct changelog;

/* Appends the paths, each ended by a NUL, that have changed since a token that this log did not
 * give out. Any error means that all may have. */
typedef int changed_since_fn(struct volume *volume, const char *token, struct buf *out);

/* Attaches itself to the volume, until it is freed. */
int changelog_new(struct volume *volume, changed_since_fn *older, struct changelog **out);
void changelog_free(struct changelog *log);

static inline bool changelog_owns(uint64_t inode)
{
    return inode >> 62;
}

void changelog_ask(struct changelog *log, const char *token, struct attr *out);
/* Both give -ESTALE for an answer that many newer ones have displaced, or that an earlier
 * daemon gave. The hook then says that anything may have changed. */
int changelog_stat(struct changelog *log, uint64_t inode, struct attr *out);
ssize_t changelog_read(struct changelog *log, uint64_t inode, uint64_t offset, void *data,
                       size_t len);
