/* git's index file, versions 2 to 4 (gitformat-index(5)). Bytes in, bytes out. */
#pragma once

#include "overlay/volume/attr.h"

enum {
    DIRCACHE_ASSUME_UNCHANGED = 1 << 15,
    DIRCACHE_STAGE = 3 << 12,
    DIRCACHE_SKIP_WORKTREE = 1 << 30,
    DIRCACHE_INTENT_TO_ADD = 1 << 29,

    DIRCACHE_GITLINK = 0160000,
};

struct dircache_entry {
    const char *path;
    uint8_t *fields; /* stat and id, as in the file */
    uint32_t flags;
    bool verified; /* for the caller: the file on disk is known to match */
};

struct dircache {
    struct dircache_entry *items; /* by path, then stage */
    size_t count, room;
    size_t id_len;
    struct timespec written; /* set by the caller: the file's mtime */
    /* The index is split or sparse, so the entries are not the whole story. */
    bool indirect;
    struct buf data, paths;
    const uint8_t *trees; /* the cache of tree ids, or NULL */
    size_t trees_len;
};

/* Takes over *file, which may be empty. -EINVAL if it is damaged or of an unknown version. */
int dircache_parse(struct buf *file, size_t id_len, struct dircache *out);
void dircache_drop(struct dircache *index);
/* With the tree cache, and no other extension of the original. With a `token`, fsmonitor data that
 * calls every entry unchanged as of that token. */
int dircache_encode(const struct dircache *index, const char *token, struct buf *out);

/* The position of the first entry whose path is not less than `path`. */
size_t dircache_position(const struct dircache *index, const char *path);
/* The entry of the lowest stage, or NULL. */
struct dircache_entry *dircache_find(const struct dircache *index, const char *path);
/* The first entry under this directory, or NULL. */
struct dircache_entry *dircache_find_under(const struct dircache *index, const char *dir);

uint32_t dircache_mode(const struct dircache_entry *entry);
uint32_t dircache_size(const struct dircache_entry *entry);
const uint8_t *dircache_id(const struct dircache_entry *entry);
/* Whether stat alone shows that the file is the one that was added. */
bool dircache_matches(const struct dircache *index, const struct dircache_entry *entry,
                      const struct attr *attr);
/* NULL clears it, so that git compares contents. */
void dircache_set_stat(struct dircache_entry *entry, const struct attr *attr);

typedef void dircache_object_fn(void *context, const uint8_t *id, const char *path, bool is_tree);
/* Visits trees and blobs that together hold every entry, using as few as the tree cache allows. */
void dircache_cover(const struct dircache *index, dircache_object_fn *visit, void *context);
