/* Building a set: finding what to withhold, then packing the rest. */
#pragma once

#include "sync/git/lfs.h"
#include "sync/history/pack_repo.h"

/* Turns sets/SET.todo into sets/SET. One at a time in a store. */
int pack_set_build(struct pack_repo *pack_repo, uint64_t id);

/* The rest is between the files that do it. */

struct pack_build {
    struct pack_repo *pack_repo;
    struct pack_set *set;
    const char *pins;      /* in the pack repository */
    struct buf commits;    /* for rev-list --stdin: the tips, less what is already done */
    struct strings staged; /* those of the index's trees that HEAD does not have at that path */
    struct buf source;     /* the host's object directory */
    char *lfs;             /* and that of its LFS objects */
};

/* Fills in the set's stand-ins, and appends to `visible` the ids of those that the index also has
 * at an ordinary path. */
int pack_build_withhold(struct pack_build *build, struct strings *visible);

/* Keeps the objects that the blobs among `ids` (one a line) point to. */
int pack_build_lfs(struct pack_build *build, const struct buf *ids);
