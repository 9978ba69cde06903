/* A .git inside a view, read as data. It is the agent's, so it may hold anything: only regular
 * files count, no link is followed, and its configuration and alternates are never looked at. What
 * cannot be understood gives -EBADMSG and is named. */
#pragma once

#include "client/view_ops.h"
#include "sync/git/index.h"
#include "sync/git/refs.h"
#include "util/map.h"

enum {
    GITDIR_FILE_MAX = 1 << 30, /* for the index, packed refs and the stash's log */
    GITDIR_REFS_MAX = 1000000,
};

struct gitdir {
    struct view *view;    /* borrowed */
    char *path;           /* in the view: ".git", or where a .git file points */
    char *common;         /* the same, unless it is a linked worktree's */
    char *branch;         /* "refs/heads/...", or NULL if HEAD is detached */
    struct oid head;      /* zero before the first commit */
    struct oid merging;   /* the other commit of a merge that is under way */
    struct refs refs;     /* by name; neither symbolic ones nor refs/stash */
    struct refs stashes;  /* oldest first */
    struct refs detached; /* the HEADs of worktrees that were added to it and are on no branch */
    bool reftable;        /* then it has no logs to read, and only the newest stash shows */
};

/* `root` is the top of the working tree in the view. -ENOENT if that has no .git. */
int gitdir_read(struct view *view, const char *root, struct gitdir *out);
/* The same by the path of the git directory itself. */
int gitdir_read_at(struct view *view, const char *path, struct gitdir *out);
void gitdir_drop(struct gitdir *dir);

/* Appends a regular file of the directory `dir`; -ENOENT if anything else has that name. */
int gitdir_file(struct view *view, const char *dir, const char *name, size_t limit,
                struct buf *out);
/* The same for one that need not be there. */
int gitdir_file_if_any(struct view *view, const char *dir, const char *name, struct buf *out);
bool gitdir_has(const struct gitdir *dir, const char *name);
/* Its index, which is empty if it has none. A split one counts as damaged, and
 * leaves `split` set. */
int gitdir_index(const struct gitdir *dir, size_t id_len, struct dircache *out);
/* Lists a directory of `dir`, which is empty if anything else has that name. */
int gitdir_list(struct view *view, const char *dir, const char *name, struct entries *out);
/* Fails unless wsfs can change its refs. */
int gitdir_check_writable(const struct gitdir *dir);
/* The command that was left half done there ("rebase", "merge"), or NULL. */
const char *gitdir_busy(const struct gitdir *dir);

/* Appends, sorted, the top of every working tree whose .git differs between the two views. */
int gitdir_changed_roots(struct view *before, struct view *after, struct strings *out);
