/* Putting commits on another parent, as `git rebase` does, but toward a result that is known. */
#pragma once

#include "sync/git/quarantine.h"

struct replay {
    struct quarantine *q;
    const struct refs *commits; /* oldest first */
    struct oid onto;
    /* A tree with the whole work on `onto`. Where one commit conflicts the file comes from here,
     * which is how the resolutions of merges survive them. */
    struct oid target;
    struct strings *resolved; /* gets those paths */

    /* If set, replaces the tree of each of the commits by the one that should stand for it. */
    int (*filter)(void *context, struct oid *tree);
    void *context;
};

/* What is on `onto` already, and needs no change, keeps its ids. Of the rest, merges are dropped,
 * and so is a commit whose change `onto` has, or the filter removes. *tip need not have the
 * target's tree. `rewritten` gets the commits that were copied or dropped, oldest first. */
int replay_commits(const struct replay *replay, struct oid *tip, struct oids *rewritten);

#define REPLAY_RESOLVED "a replayed commit conflicts in it, and now has it as it is in the end"
