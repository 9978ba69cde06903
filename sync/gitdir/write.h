/* Changing a workspace's .git through its mount, by git's own locking rules and through no link. */
#pragma once

#include "client/view.h"

struct gitwriter {
    int mount;           /* the top of the mount */
    struct view *before; /* the workspace as the caller read it */
    struct view *live;
};

/* A file that git treats as locked while PATH.lock exists. */
struct gitlock {
    int dir, fd;
    char *name; /* NULL when nothing is held */
};

/* -EAGAIN if git holds the lock, or the file is no longer as in `before`. Makes missing parents. */
int gitlock_take(const struct gitwriter *writer, const char *path, struct gitlock *out);
/* Replaces the file, or with NULL removes it, and releases the lock. */
int gitlock_commit(struct gitlock *lock, const struct buf *bytes);
void gitlock_drop(struct gitlock *lock);

/* Both steps at once. */
int gitwrite_file(const struct gitwriter *writer, const char *path, const struct buf *bytes);
/* Gives the workspace the directory that `source` has at this path, without copying contents.
 * -EEXIST if it has anything there already. */
int gitwrite_graft(const struct gitwriter *writer, const char *path, struct view *source);
