/* git's index file, as gitformat-index(5) describes it. A workspace's is never given to git. */
#pragma once

#include "sync/git/commits.h"

enum index_field {
    INDEX_MTIME = 2,
    INDEX_MTIME_NS = 3,
    INDEX_MODE = 6,
    INDEX_SIZE = 9,
    INDEX_FIELDS,
};

struct index_entry {
    char *path;
    struct oid id;
    uint32_t stat[INDEX_FIELDS];
    unsigned stage;
    bool intent_to_add, skip_worktree, assume_unchanged;
};

struct index {
    struct index_entry *items; /* by path */
    size_t count, room;
    int64_t written; /* the file's mtime, in seconds */
};

/* Versions 2 to 4. A split index gives -EBADMSG, and a missing one is empty. */
int index_parse(const struct buf *bytes, size_t id_len, struct index *out);
int index_read(const struct gitdir *dir, size_t id_len, struct index *out);
void index_drop(struct index *index);

const struct index_entry *index_find(const struct index *index, const char *path);
/* Whether the path is tracked but meant to be absent: outside a sparse checkout, or a secret. */
bool index_skips(const struct index *index, const char *path);

/* A file that changed in the second in which the index was written may still match its entry. */
static inline bool index_trusts(const struct index *index, const struct index_entry *entry)
{
    return entry->stat[INDEX_MTIME] < index->written;
}

/* The edited paths get new entries, which git will compare with their files by contents. */
void index_apply(struct index *index, const struct tree_edits *edits);
/* Version 3, without extensions. `out` is empty. */
void index_encode(const struct index *index, size_t id_len, struct buf *out);
