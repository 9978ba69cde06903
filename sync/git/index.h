/* git's index file, versions 2 to 4 (gitformat-index(5)). Bytes in, bytes out. */
#pragma once

#include "overlay/volume/attr.h"
#include "sync/git/tree_edit.h"

enum {
    DIRCACHE_ASSUME_UNCHANGED = 1 << 15,
    DIRCACHE_STAGE_SHIFT = 12,
    DIRCACHE_STAGE = 3 << DIRCACHE_STAGE_SHIFT,
    DIRCACHE_SKIP_WORKTREE = 1 << 30,
    DIRCACHE_INTENT_TO_ADD = 1 << 29,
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
    bool indirect, split;
    struct buf data, paths;
    struct strings added; /* the bytes of the entries that dircache_apply made */
    const uint8_t *trees; /* the cache of tree ids, or NULL */
    size_t trees_len;
};

/* Takes over *file, which may be empty. -EINVAL if it is damaged or of an unknown version. */
int dircache_parse(struct buf *file, size_t id_len, struct dircache *out);
void dircache_drop(struct dircache *index);
/* With the tree cache, and no other extension of the original. With a `token`, fsmonitor data that
 * calls every entry unchanged as of that token. An `untracked` cache comes last before the hash. */
int dircache_encode(const struct dircache *index, const char *token, const struct buf *untracked,
                    struct buf *out);
/* A number as the index has them. */
void dircache_put32(struct buf *out, uint32_t value);

/* The entry of the lowest stage, or NULL. */
struct dircache_entry *dircache_find(const struct dircache *index, const char *path);
/* The first entry under this directory, or NULL. */
struct dircache_entry *dircache_find_under(const struct dircache *index, const char *dir);

uint32_t dircache_mode(const struct dircache_entry *entry);
const uint8_t *dircache_id(const struct dircache_entry *entry);
struct oid dircache_oid(const struct dircache *index, const struct dircache_entry *entry);
/* The id at this path, or zero. */
struct oid dircache_find_oid(const struct dircache *index, const char *path);
/* Whether the path is tracked but meant to be absent: outside a sparse checkout, or a secret. */
bool dircache_skips(const struct dircache *index, const char *path);
/* Whether the entry has this file's size and mtime. */
bool dircache_describes(const struct dircache_entry *entry, const struct attr *attr);
/* Whether stat alone shows that the file is the one that was added. */
bool dircache_matches(const struct dircache *index, const struct dircache_entry *entry,
                      const struct attr *attr);
/* NULL clears it, so that git compares contents. */
void dircache_set_stat(struct dircache_entry *entry, const struct attr *attr);
/* Makes every entry's stat that of a file with this owner. */
void dircache_set_owner(struct dircache *index, uint32_t uid, uint32_t gid);

/* Clears the stat of the entries that are too new to trust: call it before the index is written
 * anew. */
void dircache_forget_racy(struct dircache *index);

struct dircache_voucher {
    struct dircache_entry *entry;
    struct attr attr;
};

struct dircache_vouchers {
    struct dircache_voucher *items;
    size_t count, room;
};

/* Gives the entries their files' stat, and waits until an index that is written now would be later
 * than all of them. Returns the first second of which that is true. */
time_t dircache_vouch(const struct dircache_vouchers *vouchers);

/* The edited paths get new entries, which git will compare with their files by contents, as it will
 * those that were too new to trust. They are meant to be absent where `skip` says so. -EBADMSG for
 * an indirect index. */
int dircache_apply(struct dircache *index, const struct tree_edits *edits,
                   bool (*skip)(void *context, const struct tree_edit *edit), void *context);

/* Puts one side of a conflict, 1 to 3, beside the others, for a path that has no ordinary entry. */
void dircache_add_stage(struct dircache *index, const struct tree_edit *side, unsigned stage);
static inline unsigned dircache_stage(const struct dircache_entry *entry)
{
    return (entry->flags & DIRCACHE_STAGE) >> DIRCACHE_STAGE_SHIFT;
}

typedef void dircache_object_fn(void *context, const uint8_t *id, const char *path, bool is_tree);
/* Visits trees and blobs that together hold every entry, using as few as the tree cache allows. */
void dircache_cover(const struct dircache *index, dircache_object_fn *visit, void *context);
