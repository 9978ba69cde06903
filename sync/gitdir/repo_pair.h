/* One checkout of a workspace (the top one, a submodule or a nested repository), together with the
 * host's repository that it came from. */
#pragma once

#include "sync/git/checkout.h"
#include "sync/git/commits.h"
#include "sync/gitdir/gitdir.h"
#include "sync/model/scan_notes.h"

/* It holds pointers to itself, so it must stay where it was opened. */
struct repo_pair {
    const struct scan_layout_checkout *checkout; /* borrowed */
    const struct repo *repo;                     /* the host's repository of this checkout */
    struct repo nested;
    struct quarantine q;
    bool has_packs;          /* the quarantine has the shared ones */
    char *lfs;               /* the host's directory of LFS objects, once it was needed */
    struct view *now;        /* the workspace; borrowed */
    struct oid start;        /* the host's commit at the scan */
    struct gitdir inherited; /* in the scan */
    struct gitdir dir;       /* in the workspace; its path is NULL if the agent removed it */
    struct oid head;         /* the workspace's commit, or `start` without a .git */
};

/* Reads the refs of both sides, and runs no program. */
int repo_pair_read(struct view *scan, const struct scan_layout_checkout *checkout, struct view *now,
                   struct repo_pair *out);
/* Then opens the quarantine, with the workspace's own objects in it, unless it is open. -ENOENT if
 * the host no longer has this checkout. */
int repo_pair_open(struct repo_pair *pair, const struct repo *top);
/* That error. */
int repo_pair_missing(const struct repo *top, const char *prefix);
void repo_pair_drop(struct repo_pair *pair);
/* Until quarantine_show_host, git sees only the objects that the workspace has, and so none that
 * was withheld from it. */
int repo_pair_confine(struct repo_pair *pair);

/* From the top of the working tree. The caller owns it. */
char *repo_pair_path(const struct repo_pair *pair, const char *path);
/* As checkout_expect, for the paths of edits in this checkout. */
int repo_pair_expect(const struct repo_pair *pair, struct checkout *checkout,
                     const struct tree_edits *edits);
/* Leaves out of `revs` the commits that the workspace was given. */
int repo_pair_exclude_inherited(struct repo_pair *pair, struct buf *revs);

/* Takes in the loose objects and packs of a workspace's .git. Damaged ones are passed over: they
 * are named later if something turns out to need them. repo_pair_open calls it. */
int gitdir_import_objects(struct quarantine *q, const struct gitdir *dir);
/* The other way: packs the objects, and hands `put` the pack's files by their paths in the view. */
int repo_pair_give(struct repo_pair *pair, const struct refs *objects,
                   int (*put)(const void *context, const char *path, const struct buf *bytes),
                   const void *context);
