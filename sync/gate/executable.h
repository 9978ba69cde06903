/* Changes that could make the host run the workspace's code unasked. Each reason is a static
 * phrase that follows a path: "git runs it as a hook". NULL means that there is none. */
#pragma once

#include "sync/git/checkout.h"

/* Where this repository's own settings make git look for programs or more settings. */
struct hazards {
    struct strings paths; /* relative to the working tree */
};

int hazards_load(struct checkout *checkout, struct hazards *out);
void hazards_drop(struct hazards *hazards);

/* Why any change at this path, a deletion too, is held. `mode` is the new one, or 0. */
const char *hazard_of_path(const struct hazards *hazards, const char *path, uint32_t mode);
/* Whether hazard_of_contents could have anything to say about a file at this path. */
bool hazard_in_contents(const char *path);
/* The same by a package.json's bytes. An absent side is empty. */
const char *hazard_of_contents(const struct buf *before, const struct buf *after);

/* A tree to resolve links in. Returns the path's mode, or 0, and appends a link's target. */
typedef int hazard_lookup_fn(void *tree, const char *path, struct buf *target);
/* For the symbolic link at `path`, followed through any others. Sets *reason. */
int hazard_of_link(const struct repo *repo, hazard_lookup_fn *lookup, void *tree, const char *path,
                   const char **reason);

/* Whether a part of the path is .git in any letter case. Such a path is never merged. */
bool hazard_names_git(const char *path);
