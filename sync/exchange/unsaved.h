/* What deleting a workspace would lose, beyond the changes to its files. */
#pragma once

#include "client/workspace.h"
#include "sync/base/base.h"

/* Appends a phrase for each piece of work that exists only in the workspace's .git, or in that of a
 * submodule, a nested repository or a worktree: "2 commits on branch fix", "1 stash in vendor/lib".
 * Commits that the host has, that were pushed or merged, or whose changes are in the workspace's
 * files do not count: whether those files are merged is the caller's question. A .git that cannot
 * be understood is reported as work. No program runs unless a ref has moved or something is staged.
 */
int unsaved_git_work(struct base *base, const struct workspace *workspace, struct strings *out);

/* Notes that no commit behind HEAD, and nothing staged, is such work. An update changes what they
 * are compared with, so call it after one that found none. */
int unsaved_settle(struct view *now, const struct workspace *workspace);

/* unsaved_worktree.c */
/* Appends a phrase for each worktree inside the checkout that has uncommitted work. The pair must
 * be open if there are any. */
int unsaved_worktree_files(struct checkout *checkout, struct repo_pair *pair, struct strings *out);
