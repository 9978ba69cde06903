/* What deleting a workspace would lose, beyond the changes to its files. `now` is a view of the
 * workspace, and `repo` the repository that it came from. */
#pragma once

#include "client/view.h"
#include "sync/git/run.h"

/* Appends a phrase for each piece of work that exists only in the workspace's .git, or in that of a
 * submodule or a nested repository: "2 commits on branch fix", "1 stash in vendor/lib". Commits
 * that the host has, that were pushed, or whose changes are in the workspace's files do not count:
 * whether those files are merged is the caller's question. A .git that cannot be understood is
 * reported as work. No program runs unless a ref has moved or something is staged. */
int unsaved_git_work(const struct repo *repo, struct view *now, struct strings *out);
