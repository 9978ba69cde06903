#include "cli/inspect/homes.h"

#include "util/text.h"

struct home {
    struct repo repo; /* empty where the command's own serves */
    struct checkout *checkout;
};

struct checkout *homes_checkout(struct homes *homes, const struct cli *cli,
                                const struct workspace *workspace)
{
    struct home *home = map_get(&homes->by_worktree, workspace->worktree);
    if (home)
        return home->checkout;
    home = xcalloc(1, sizeof *home);
    bool elsewhere = !text_equal(workspace->worktree, cli->repo.worktree) &&
                     repo_find_other(&cli->repo, workspace->worktree, &home->repo) == 0 &&
                     text_equal(home->repo.store, cli->repo.store);
    home->checkout = checkout_new(elsewhere ? &home->repo : &cli->repo);
    map_put(&homes->by_worktree, workspace->worktree, home);
    return home->checkout;
}

void homes_drop(struct homes *homes)
{
    MAP_EACH (slot, &homes->by_worktree) {
        struct home *home = slot->value;
        checkout_free(home->checkout);
        repo_drop(&home->repo);
        free(home);
    }
    map_drop(&homes->by_worktree);
}
