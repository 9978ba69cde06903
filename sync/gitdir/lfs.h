/* The LFS objects of a checkout, in the workspace and on the host. */
#pragma once

#include "sync/git/lfs.h"
#include "sync/gitdir/repo_pair.h"

#define LFS_ABSENT "its LFS object is in neither the workspace nor the repository"

/* 1 if the blob of this id is a pointer, and then to *out; else 0. */
int lfs_pointer(struct quarantine *q, const struct oid *blob, struct oid *out);
/* Appends what the pointers among the objects lead to, under the pointers' names. */
int lfs_pointers(struct quarantine *q, const struct refs *objects, struct refs *out);

/* The object's place in the host's repository, which the caller owns. */
int lfs_host_path(struct repo_pair *pair, const struct oid *id, char **out);
/* Feeds the object to `take`, from the workspace or else from the host. -ENOENT if neither has it;
 * -EBADMSG, at the end, if the workspace's is not what its name says. */
int lfs_stream(struct repo_pair *pair, const struct oid *id, piece_fn *take, void *context);
/* Copies it into the host's repository, durably. */
int lfs_import(struct repo_pair *pair, const struct oid *id);
