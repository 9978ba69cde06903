/* The inside of a tree's nodes, for the tree itself and for checkpoints. */
#pragma once

#include <stdatomic.h>

#include "overlay/btree/tree.h"

enum {
    NODE_ROOM = 4040 /* with the header and malloc's own, one page */
};

struct __attribute__((packed, aligned(4))) slot {
    struct key key;
    uint16_t offset, len;
};

/* Slots grow from the front of the room and values from its back. In an inner node each value is a
 * child whose keys start at the slot's key; the first slot's key is not looked at. */
struct node {
    atomic_uint refs;
    uint32_t pass;
    /* The node's row, and how many stored nodes and volumes name it. Only checkpoints touch these,
     * and the last checkpoint holds a reference, so a stored node never changes. */
    uint64_t id;
    uint32_t stored_refs;
    uint16_t count;
    uint16_t used;  /* bytes of slots and values */
    uint16_t floor; /* where values begin; removed ones leave gaps above it */
    uint8_t level;  /* 0 for a leaf */
    bool lost;
    union __attribute__((aligned(8))) { /* a leak checker sees only aligned pointers */
        struct slot slots[NODE_ROOM / sizeof(struct slot)];
        uint8_t room[NODE_ROOM];
    };
};

struct node *node_new(int level);
/* The first slot whose key is not below `key`. */
int node_search(const struct node *node, struct key key);
/* The slot of the child that would hold `key`. */
int node_route(const struct node *node, struct key key);
void node_insert(struct node *node, int slot, struct key key, struct value value);
void node_remove(struct node *node, int slot);
/* Records, for tree_met_loss, that a read has depended on this leaf. */
void node_note_loss(const struct node *node);

static inline bool node_fits(const struct node *node, size_t len)
{
    return node->used + sizeof(struct slot) + len <= NODE_ROOM;
}

static inline struct value node_value(const struct node *node, int slot)
{
    return (struct value){ node->room + node->slots[slot].offset, node->slots[slot].len };
}

static inline struct node *node_child(const struct node *node, int slot)
{
    struct node *child;
    memcpy(&child, node->room + node->slots[slot].offset, sizeof child);
    return child;
}

static inline struct value child_value(struct node *const *child)
{
    return (struct value){ (const uint8_t *)child, sizeof *child };
}
