/* The three-way merge of one file's bytes, by the host's attributes and merge drivers. */
#pragma once

#include "sync/git/checkout.h"

enum {
    CONTENT_MERGE_MAX = 64 << 20, /* a larger file that both sides changed is a conflict */
};

enum side {
    SIDE_BASE,
    SIDE_OURS,   /* what is being changed */
    SIDE_THEIRS, /* where the changes come from */
    SIDES,
};

enum content_result {
    CONTENT_CLEAN,
    CONTENT_MARKED, /* the text has conflict markers, or whatever a driver left */
    CONTENT_BINARY, /* there is no text */
};

struct content {
    const char *path;
    const char *const *labels; /* for conflict markers, by side */
    struct buf sides[SIDES];
    struct buf merged;
    bool ours_wins; /* where lines conflict, unless a driver merges them */
};

/* Fills in `merged`, and returns an enum content_result. The sides are used up. */
int content_merge(struct checkout *checkout, struct content *content);
/* The same by lines alone, whatever the attributes say. With `keep_both` no text conflicts. */
int content_merge_plain(struct content *content, bool keep_both);
void content_drop(struct content *content);
