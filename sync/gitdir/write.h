/* Changing a workspace's .git through its mount, by git's own locking rules and through no link. */
#pragma once

#include "client/view.h"

struct gitdir_writer {
    int mount;           /* the top of the mount */
    struct view *before; /* the workspace as the caller read it */
    struct view *live;
};

/* A file that git treats as locked while PATH.lock exists. */
struct gitdir_lock {
    int dir, fd;
    char *name; /* NULL when nothing is held */
};

/* -EAGAIN if git holds the lock, or the file is no longer as in `before`. Makes missing parents. */
int gitdir_lock_take(const struct gitdir_writer *writer, const char *path, struct gitdir_lock *out);
/* Replaces the file, or with NULL removes it, and releases the lock. */
int gitdir_lock_commit(struct gitdir_lock *lock, const struct buf *bytes);
void gitdir_lock_drop(struct gitdir_lock *lock);

/* Both steps at once. */
int gitdir_write_file(const struct gitdir_writer *writer, const char *path,
                      const struct buf *bytes);
/* Gives the workspace the directory that `source` has at this path, without copying contents.
 * -EEXIST if it has anything there already. */
int gitdir_write_graft(const struct gitdir_writer *writer, const char *path, struct view *source);
