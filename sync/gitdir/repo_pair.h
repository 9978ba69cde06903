/* One checkout of a workspace (the top one, a submodule or a nested repository), together with the
 * host's repository that it came from. */
#pragma once

#include "sync/gitdir/index.h"
#include "sync/model/layout.h"

/* The scan that a workspace last took its files from, by fork or by update. No agent can change it.
 */
struct inherited_scan {
    struct view *scan;
    struct scan_layout layout;
};

int inherited_scan_load(struct view *workspace, struct inherited_scan *out);
void inherited_scan_drop(struct inherited_scan *inherited);
/* The checkouts of any scan. */
int layout_of(struct view *scan, struct scan_layout *out);
/* The innermost checkout that this path lies inside of. A submodule's own path is its parent's. */
const struct scan_layout_checkout *layout_owner(const struct scan_layout *layout, const char *path);

/* It holds pointers to itself, so it must stay where it was opened. */
struct repo_pair {
    const struct scan_layout_checkout *checkout; /* borrowed */
    const struct repo *repo;                     /* the host's repository of this checkout */
    struct repo nested;
    struct quarantine q;
    struct oid start;        /* the host's commit at the scan */
    struct gitdir inherited; /* in the scan */
    struct gitdir dir;       /* in the workspace; its path is NULL if the agent removed it */
    struct oid head;         /* the workspace's commit, or `start` without a .git */
};

/* Reads the refs of both sides, and runs no program. */
int repo_pair_read(struct view *scan, const struct scan_layout_checkout *checkout, struct view *now,
                   struct repo_pair *out);
/* Then opens the quarantine, with the workspace's own objects in it. -ENOENT if the host no longer
 * has this checkout. */
int repo_pair_open(struct repo_pair *pair, const struct repo *top);
void repo_pair_drop(struct repo_pair *pair);

/* From the top of the working tree. The caller owns it. */
char *repo_pair_path(const struct repo_pair *pair, const char *path);
/* The reverse, for a path inside the checkout. */
const char *repo_pair_inner(const struct repo_pair *pair, const char *path);
/* Leaves out of `revs` the commits that the workspace was given. */
int repo_pair_exclude_inherited(struct repo_pair *pair, struct buf *revs);
