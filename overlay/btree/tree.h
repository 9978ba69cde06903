/* An ordered map: a B+tree of reference-counted nodes. A node with one owner changes in place and a
 * shared one is copied first, so a copy of a tree is a reference to its root. NULL is empty.
 *
 * Shared nodes never change, so each root needs only its owner's lock. */
#pragma once

#include "util/base.h"

enum {
    TREE_VALUE_MAX = 960,
    TREE_HEIGHT_MAX = 12,
};

struct key {
    uint64_t high, low;
};

/* Points into a node, so it is good until the tree changes. `data` is NULL where there is none. */
struct value {
    const uint8_t *data;
    size_t len;
};

struct node;

static inline int key_compare(struct key a, struct key b)
{
    if (a.high != b.high)
        return a.high < b.high ? -1 : 1;
    return a.low < b.low ? -1 : a.low > b.low;
}

static inline bool value_equal(struct value a, struct value b)
{
    if (!a.data || !b.data)
        return a.data == b.data;
    return a.len == b.len && memcmp(a.data, b.data, a.len) == 0;
}

struct node *tree_ref(struct node *root);
void tree_unref(struct node *root);
DEFINE_DROP(node, tree_unref)

struct value tree_get(const struct node *root, struct key key);
/* A value without data deletes the key. It must not point into this tree. */
void tree_set(struct node **root, struct key key, struct value value);

struct cursor {
    struct key key;
    struct value value;
    int depth;
    const struct node *nodes[TREE_HEIGHT_MAX];
    int slots[TREE_HEIGHT_MAX];
};

/* Go to the first item at or after `key`, and to the next one. False past the end. */
bool cursor_seek(struct cursor *cursor, const struct node *root, struct key key);
bool cursor_next(struct cursor *cursor);

typedef void tree_diff_fn(void *context, struct key key, struct value before, struct value after);
/* Visits the keys whose values differ, in order, passing over shared nodes. */
void tree_diff(const struct node *before, const struct node *after, tree_diff_fn *visit,
               void *context);

typedef void tree_item_fn(void *context, struct key key, struct value value);
/* Visits the items of nodes that no earlier call with this `pass` has reached. Passes are above 0,
 * and one runs at a time. */
void tree_visit_once(struct node *root, uint32_t pass, tree_item_fn *visit, void *context);

/* Whether keys are in order and every leaf is at one depth. */
bool tree_sound(const struct node *root);

/* A node that could not be loaded stands in its tree as a lost leaf. This says whether a read on
 * this thread has depended on one since the last call, so that its result must not be served. */
bool tree_met_loss(void);
