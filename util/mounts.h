/* The mount table, read without touching any mount. */
#pragma once

#include <sys/types.h>

#include "util/buf.h"

#define MOUNT_TYPE "fuse.wsfs"

struct mount_entry {
    char *path;
    char *type;
    char *worktree; /* for a workspace: the working tree that it was forked from; else NULL */
    dev_t device;
};

struct mount_table {
    struct mount_entry *items;
    size_t count, room;
};

int mount_table_read(struct mount_table *out);
void mount_table_drop(struct mount_table *list);
/* The innermost mount that holds this absolute, resolved path. */
const struct mount_entry *mount_table_find(const struct mount_table *table, const char *path);

/* An agent chooses the links in a workspace, and the daemon must not touch its own mounts. These
 * follow a path without a step into one. */

int mount_list_workspaces(struct strings *out);
/* Fills an empty `out` as realpath would, from the resolved `dir`. It stops with -EXDEV, and
 * untouched, at a directory in `barred`, which `out` then names. It leaves no message. */
int mount_resolve(const struct strings *barred, const char *dir, const char *path, struct buf *out);
/* Whether a symbolic link leads this absolute path into a workspace. Cheap if it has no link. */
bool mount_is_behind_link(const char *path);

/* Appends a list of directories, as in PATH, without those that lead into a workspace: its programs
 * are the agent's. A shell's PATH may well have one, through a virtual environment. Missing ones go
 * too, since a workspace may yet be mounted there. */
int mount_filter_search_path(const char *list, struct buf *out);
/* Does that to a variable of this process. */
int mount_guard_variable(const char *name);
/* The same for PATH. A sandbox gets the one that was given. */
int mount_guard_path(void);
const char *mount_given_path(void);

/* The source under which a workspace of `worktree` is mounted. The caller owns it. */
char *mount_source(const char *worktree);
