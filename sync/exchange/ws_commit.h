/* A workspace as one commit, for a remote to hold. docs/remotes.md describes the format. */
#pragma once

#include "sync/exchange/export.h"

#define WS_COMMIT_MANIFEST "manifest"
#define WS_COMMIT_STEPS "steps.json"
#define WS_COMMIT_COMMENTS "comments.json"   /* absent if there are none */
#define WS_COMMIT_SAME_WORK "same-work"      /* see synced_first_with_work */
#define WS_COMMIT_LFS "lfs/%s"               /* by SHA-256 */
#define WS_COMMIT_PACK "submodules/%zu.pack" /* by place in the manifest */

/* One checkout, as four commits. Each is zero where there is none. */
struct checkout_commits {
    char *prefix;
    struct oid start; /* the repository's, when the workspace took its files */
    struct oid base;  /* on `start`: the files that the workspace is compared with */
    struct oid head;  /* the workspace's own */
    struct oid work;  /* on `head`: its files */
};

/* The top checkout first, then the submodules in which there is any work. */
struct manifest {
    struct checkout_commits *items;
    size_t count, room;
};

void manifest_add(struct manifest *manifest, const char *prefix,
                  const struct checkout_commits *state);
const struct checkout_commits *manifest_find(const struct manifest *manifest, const char *prefix);
void manifest_encode(const struct manifest *manifest, struct buf *out);
/* -EBADMSG, with the reason, for one that is damaged or of a later version. */
int manifest_decode(const struct buf *bytes, struct manifest *out);
void manifest_drop(struct manifest *list);

/* Makes the commits of one of the workspace's checkouts in its quarantine, and sets no prefix. */
int checkout_commits_capture(struct export *export, struct repo_pair *pair,
                             struct checkout_commits *out);
/* Whether there is nothing but `start`. */
bool checkout_commits_are_plain(const struct checkout_commits *state);

/* Appends a file of the workspace commit; -ENOENT if it has none of that name. */
int ws_commit_read(struct quarantine *q, const struct oid *ws_commit, const char *path,
                   size_t limit, struct buf *out);
