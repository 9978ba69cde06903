/* Where a scan puts git's data in the tree.
 *
 * Each checkout (the top one, each submodule, each nested repository) has a real directory
 * PREFIX/.git; there is no .git/modules and no "gitdir:" file. In it:
 *
 *   HEAD                     as on the host; scanner_name_branch moves the top one to wsfs/NAME
 *   packed-refs              the host's branches, tags and remote branches
 *   config, index, info/, shallow
 *   objects/                 empty but for info/alternates: what appears here is the agent's
 *   objects/info/alternates  one line, "../wsfs/SET"
 *   wsfs/SET/                the shared alternate, a lazy directory: pack/, the stand-ins as loose
 *                            objects, and info/stand-ins (see standins.h)
 *   lfs/objects/             a lazy directory with the LFS objects of that history, if the host has
 *                            any. git-lfs adds the agent's beside them.
 *
 * SET changes with the host's refs, index or secret rules, and each set is whole by itself. To
 * bring a newer scan's objects into a live workspace that lacks PREFIX/.git/wsfs/SET: make that
 * directory through the mount, view_graft the scan's onto it, and put the line "../wsfs/SET" into
 * objects/info/alternates through the mount (sync/gitdir/alternates.h). LFS objects are ordinary
 * files, to graft or copy. */
#pragma once

#include "util/buf.h"

#define NOTE_CHECKOUTS "scan/checkouts"

#define LAYOUT_SETS "wsfs"
#define LAYOUT_ALTERNATES "objects/info/alternates"
#define LAYOUT_LFS "lfs/objects"
#define LAYOUT_STANDINS "info/stand-ins"

/* The host's refs at the scan are the scanned tree's own PREFIX/.git/packed-refs. */
struct scan_layout_checkout {
    char *prefix;    /* "" for the top, or "vendor/lib" */
    char *head;      /* the commit, in hex: REV with --rev, and "" if there is none yet */
    char *branch;    /* "refs/heads/main", or "" if detached */
    char *set;       /* SET */
    char *pack_repo; /* names its directory in the store; see layout_packs */
    size_t id_len;   /* bytes in an object id: 20 or 32 */
    bool submodule;
};

/* Sorted by prefix, so the top comes first. */
struct scan_layout {
    struct scan_layout_checkout *items;
    size_t count, room;
};

/* `note` is NOTE_CHECKOUTS of a view or a volume. */
int layout_decode(const struct buf *note, struct scan_layout *out);
void layout_encode(const struct scan_layout *layout, struct buf *out);
/* Copies the checkout. */
void layout_add(struct scan_layout *layout, const struct scan_layout_checkout *checkout);
void scan_layout_drop(struct scan_layout *list);
/* The checkout with this prefix, or NULL. */
const struct scan_layout_checkout *layout_find(const struct scan_layout *layout,
                                               const char *prefix);

/* The innermost checkout that this path lies inside of. A submodule's own path is its parent's. */
const struct scan_layout_checkout *layout_owner(const struct scan_layout *layout, const char *path);

/* The caller owns these two. */

/* The checkout's alternate in the tree: "PREFIX/.git/wsfs/SET". */
char *layout_alternate(const struct scan_layout_checkout *checkout);
/* An object directory on the host, with the packs of all the checkout's sets and no stand-in: an
 * alternate for when the host has pruned. A set is in it once its lazy directory has been read. */
char *layout_packs(const char *store, const struct scan_layout_checkout *checkout);
