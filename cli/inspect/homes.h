/* The working trees that a store's workspaces came from: linked worktrees share one store. */
#pragma once

#include "cli/cli.h"
#include "sync/git/checkout.h"
#include "util/map.h"

/* Zero is empty. */
struct homes {
    struct map by_worktree;
};

/* The checkout whose rules judge the workspace, borrowed. For one whose working tree has been
 * removed, that of the command. */
struct checkout *homes_checkout(struct homes *homes, const struct cli *cli,
                                const struct workspace *workspace);
void homes_drop(struct homes *homes);
