/* The agent's commits have placeholders in a file that is masked by its contents, and the host's
 * have real values. git can merge the two once the host's blobs are masked too. */
#pragma once

#include "sync/git/commits.h"
#include "sync/gitdir/repo_pair.h"
#include "sync/model/secret_context.h"
#include "sync/model/standins.h"

/* The caller sets the first two, which are borrowed. */
struct masked_trees {
    struct repo_pair *pair;
    const struct standins *standins;
    struct strings paths; /* such files, of those that the agent's commits change */
    struct secret_context secrets;
};

/* `host` is a scan. */
int masked_trees_open(struct masked_trees *trees, struct view *host, const struct oid *base,
                      const struct oid *head);
void masked_trees_drop(struct masked_trees *trees);
/* The commit's tree with those files masked; or the commit itself, if there are none. */
int masked_trees_mask(struct masked_trees *trees, const struct oid *commit, struct oid *out);
/* Where *tree has such a file just as `masked` does, it gets the id that `commit` has. */
int masked_trees_keep_ids(struct masked_trees *trees, const struct oid *commit,
                          const struct oid *masked, struct oid *tree);
