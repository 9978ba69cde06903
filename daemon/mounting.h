/* Where workspaces are mounted, and their coming and going there. */
#pragma once

#include "daemon/registry.h"

/* What depends on the command that asks. */
struct caller_paths {
    const char *worktree;
    char *mounts; /* the directory for mounts; "" if the environment names none */
};

/* All but the size. The caller owns the result. */
struct workspace ws_describe(struct ws *ws, const struct caller_paths *paths);
/* The working tree that it merges into: its own, or the caller's if the repository has been moved
 * or copied. The caller owns the result. */
char *ws_worktree(struct ws *ws, const char *fallback);
bool ws_is_mounted(struct ws *ws);
/* As mount_settle. Appends the mount's path, if there is one. */
uint64_t ws_settle(struct ws *ws, struct buf *path);
void ws_refresh(struct ws *ws, uint64_t inode);
/* As index_location_set. A failure only makes the first `git status` slower. */
void ws_locate_index(struct ws *ws, const char *path, bool sandboxed);
/* Whether a mount at `path` would have to make that directory. */
bool ws_place_is_missing(const char *path);

/* The caller of these holds change_lock. */

/* Does nothing if it is mounted. With `aside`, files that were left at its path are moved away, and
 * *aside, which the caller owns, says where to. */
int ws_mount(struct ws *ws, const struct caller_paths *paths, char **aside);
/* -EBUSY if it is in use, unless `force`. The mount point stays, and refuses writes. */
int ws_unmount(struct ws *ws, bool force);
/* Gives up the mount point of one that is unmounted for good. `paths` may be NULL. */
void ws_vacate(struct ws *ws, const struct caller_paths *paths);

/* Takes over the mount that the keeper has held for it, up to mount_start. */
int ws_take_mount(struct ws *ws);
/* Ends such a mount instead. `ws` is NULL if no workspace has that id. */
void mounts_end_held(struct registry *registry, uint64_t id, struct ws *ws);
/* Takes away the mounts that have died with an earlier daemon. */
void mounts_clear_dead(struct registry *registry);
