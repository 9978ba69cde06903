/* The git worktrees that an agent has made inside its workspace. */
#pragma once

#include "client/view.h"

/* Both are paths in the view. */
struct inner_worktree {
    char *root;
    char *gitdir; /* has its HEAD and its index */
};

struct inner_worktrees {
    struct inner_worktree *items;
    size_t count, room;
};

/* Appends those of the checkout whose top is `prefix`. */
int inner_worktrees_find(struct view *view, const char *prefix, struct inner_worktrees *out);
void inner_worktrees_drop(struct inner_worktrees *list);
