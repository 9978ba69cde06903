/* The first half of a plan: which file on each side is "the same file", following renames. */
#pragma once

#include "sync/merge/plan.h"

struct version {
    const char *path;
    struct attr attr; /* all zero where the side has no such file */
};

struct pair {
    struct version sides[SIDES];
    const char *path; /* where the result goes */
    char *dispute;    /* why the sides cannot agree on that, or NULL */
    bool only_moves;  /* a file of ours alone, which follows its directory */
};

struct pairs {
    struct pair *items; /* one for each file that theirs changed */
    size_t count, room;
    VEC(const struct change *) dirs; /* changes that have a directory on either side, by path */
    struct changes changes;          /* these two own the paths */
    struct strings renamed;
};

int pairs_find(const struct plan *plan, struct pairs *out);
void pairs_drop(struct pairs *pairs);

/* 1 if two sides of the pair are alike in all that the plan counts, else 0. */
int pair_same(const struct plan *plan, const struct pair *pair, enum side a, enum side b);
