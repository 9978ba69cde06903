/* Judging commits that came from a workspace, every one of them: any could be checked out. */
#pragma once

#include "sync/exchange/export.h"

/* The rules that no option lifts: no path that git must not check out, and no withheld blob at a
 * path where it never stood. */
int vet_placement_of(const struct guard *guard, struct repo_pair *pair, const struct refs *commits,
                     struct findings *findings);

/* Those rules and all that a merge holds, for commits that enter the host's repository. Nothing in
 * `allowed`, or under it, is held. Also reports the user's own uncommitted work that they hold. */
int vet_commits(struct export *export, struct repo_pair *pair, const struct refs *commits,
                const struct strings *allowed);

/* Holds `path`, unless it is allowed. */
void vet_hold(struct findings *findings, const struct strings *allowed, const char *path,
              const char *reason);

#define HOLDS_REAL_VALUE "it holds the real value of a secret, which you should rotate"
