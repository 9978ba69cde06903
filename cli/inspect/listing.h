/* All the workspaces of a repository at a glance, for any front end. It disturbs none of them. */
#pragma once

#include "cli/cli.h"
#include "cli/supervise/status.h"
#include "sandbox/launch/runs.h"
#include "sync/exchange/unmerged.h"

struct listing_row {
    const struct workspace *workspace;
    struct unmerged work;
    struct run_list runs;
    struct status status;
    size_t comments; /* open ones */
    char *error;     /* why those above are not known, or NULL */
};

/* The files that exactly these workspaces have changed and not merged. */
struct overlap {
    VEC(size_t) rows;
    struct strings paths;
};

/* Zero is empty. */
struct listing {
    struct workspaces workspaces;
    VEC(struct listing_row) rows;
    VEC(struct overlap *) overlaps;
};

/* With `last`, which it renews, it makes the listing only if that would differ from the one before.
 * An empty `last` stands for none. Returns 1 if it has made one, else 0. */
int listing_make(struct cli *cli, struct buf *last, struct listing *out);
void listing_drop(struct listing *listing);
/* Only the workspaces. A repository that has never had one is left untouched. */
int listing_workspaces(struct cli *cli, struct workspaces *out);

static inline const char *listing_name_at(const struct listing *listing, size_t index)
{
    return listing->rows.items[index].workspace->name;
}

/* What `wsfs list --json` prints. */
json_t *listing_json(const struct listing *listing);
