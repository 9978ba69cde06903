/* A workspace as one commit, for a remote to hold. docs/remotes.md describes the format. */
#pragma once

#include "sync/exchange/export.h"

#define PARCEL_MANIFEST "manifest"
#define PARCEL_STEPS "steps.json"
#define PARCEL_LFS "lfs/%s"               /* by SHA-256 */
#define PARCEL_PACK "submodules/%zu.pack" /* by place in the manifest */

/* One checkout, as four commits. Each is zero where there is none. */
struct stage {
    char *prefix;
    struct oid start; /* the repository's, when the workspace took its files */
    struct oid base;  /* on `start`: the files that the workspace is compared with */
    struct oid head;  /* the workspace's own */
    struct oid work;  /* on `head`: its files */
};

/* The top checkout first, then the submodules in which there is any work. */
struct manifest {
    struct stage *items;
    size_t count, room;
};

void manifest_add(struct manifest *manifest, const char *prefix, const struct stage *stage);
const struct stage *manifest_find(const struct manifest *manifest, const char *prefix);
void manifest_encode(const struct manifest *manifest, struct buf *out);
/* -EBADMSG, with the reason, for one that is damaged or of a later version. */
int manifest_decode(const struct buf *bytes, struct manifest *out);
void manifest_drop(struct manifest *manifest);

/* Makes the commits of one of the workspace's checkouts in its quarantine, and sets no prefix. */
int stage_capture(struct carry *carry, struct repo_pair *pair, struct stage *out);
/* Whether there is nothing but `start`. */
bool stage_is_plain(const struct stage *stage);

/* Appends a file of the parcel; -ENOENT if it has none of that name. */
int parcel_read(struct quarantine *q, const struct oid *parcel, const char *path, size_t limit,
                struct buf *out);
