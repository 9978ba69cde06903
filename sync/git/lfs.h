/* Git LFS objects, which lie beside git's own and are named by their SHA-256. */
#pragma once

#include "sync/git/oid.h"

enum {
    LFS_POINTER_MAX = 1024, /* by its specification */
};

/* Whether the blob, which is followed by a NUL, is a pointer, and to what. */
bool lfs_parse(const char *blob, size_t len, struct oid *out);

/* Whether these bytes are that object. */
bool lfs_matches(const struct oid *id, const struct buf *bytes);

/* The caller owns these. The directory of a repository's objects, where `storage` is its setting
 * lfs.storage or NULL; and an object's path, "aa/bb/aabb..." under such a directory. */
char *lfs_directory(const char *common_dir, const char *storage);
char *lfs_path(const char *directory, const struct oid *id);
