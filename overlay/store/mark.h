/* What gc finds to be in use. */
#pragma once

#include "overlay/store/checkpoint.h"

struct marks {
    struct store *store;
    const struct gc_policy *policy;
    struct coverage bytes;
    struct idmap volumes;
    VEC(uint64_t) reached;   /* the same volumes, in the order in which they were found */
    size_t trees, histories; /* how many of those are marked */
    const struct node *root; /* of the tree that is being marked */
    struct key next_piece;   /* of the origin that is being put together */
    struct buf origin;
};

void marks_drop(struct marks *marks);
void mark_volume(struct marks *marks, uint64_t id);
/* Nodes that an earlier tree shared are passed over. */
void mark_tree(struct marks *marks, struct node *root);
/* Marks what the rows of a volume's history need, thins them as the policy says, and raises
 * capture->horizon past those that can go. */
int mark_history(struct marks *marks, struct capture *capture);
