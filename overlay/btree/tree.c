/* Looking up and changing one key. Recursion is bounded by TREE_HEIGHT_MAX. */
#include "overlay/btree/node.h"

struct value tree_get(const struct node *root, struct key key)
{
    if (!root)
        return (struct value){ 0 };
    while (root->level)
        root = node_child(root, node_route(root, key));
    int slot = node_search(root, key);
    if (slot < root->count && key_compare(root->slots[slot].key, key) == 0)
        return node_value(root, slot);
    node_note_loss(root);
    return (struct value){ 0 };
}

/* Trades a reference for a node that may be changed. */
static struct node *own(struct node *node)
{
    if (atomic_load_explicit(&node->refs, memory_order_acquire) == 1)
        return node;
    struct node *copy = node_new(node->level);
    copy->count = node->count;
    copy->used = node->used;
    copy->floor = node->floor;
    copy->lost = node->lost;
    memcpy(copy->room, node->room, NODE_ROOM);
    for (int i = 0; node->level && i < node->count; i++)
        tree_ref(node_child(node, i));
    tree_unref(node);
    return copy;
}

static struct node *own_child(struct node *parent, int slot)
{
    struct node *child = own(node_child(parent, slot));
    memcpy(parent->room + parent->slots[slot].offset, &child, sizeof child);
    return child;
}

/* Moves the slots from `first` on to the end of `to`. */
static void move_tail(struct node *from, int first, struct node *to)
{
    for (int i = first; i < from->count; i++)
        node_insert(to, to->count, from->slots[i].key, node_value(from, i));
    while (from->count > first)
        node_remove(from, from->count - 1);
}

/* Cut here, and each half has room for the largest item. */
static int middle_slot(const struct node *node)
{
    static_assert(NODE_ROOM / 2 + 2 * (sizeof(struct slot) + TREE_VALUE_MAX) <= NODE_ROOM, "");
    int slot = 0;
    for (size_t bytes = 0; bytes < node->used / 2U; slot++)
        bytes += sizeof(struct slot) + node->slots[slot].len;
    return slot;
}

/* Returns a new right sibling if the item did not fit. */
static struct node *insert(struct node *node, int slot, struct key key, struct value value)
{
    if (node_fits(node, value.len)) {
        node_insert(node, slot, key, value);
        return NULL;
    }
    /* Inodes and extents mostly arrive in order. Cutting where they arrive leaves full nodes. */
    int cut = middle_slot(node);
    if (slot >= node->count - node->count / 8)
        cut = MAX(cut, slot);
    struct node *right = node_new(node->level);
    right->lost = node->lost;
    move_tail(node, cut, right);
    if (slot < cut)
        node_insert(node, slot, key, value);
    else
        node_insert(right, slot - cut, key, value);
    return right;
}

/* Drops an empty child, or joins a thin one with a neighbour. */
static void rebalance(struct node *node, int slot)
{
    struct node *child = node_child(node, slot);
    if (!child->count && !child->lost) {
        node_remove(node, slot);
        tree_unref(child);
        return;
    }
    if (child->used > NODE_ROOM / 4 || node->count < 2)
        return;
    int first = slot ? slot - 1 : 0;
    struct node *left = node_child(node, first), *right = node_child(node, first + 1);
    if (left->lost || right->lost || left->used + right->used > NODE_ROOM * 3 / 4)
        return;
    left = own_child(node, first);
    right = own_child(node, first + 1);
    if (right->level)
        right->slots[0].key = node->slots[first + 1].key;
    move_tail(right, 0, left);
    node_remove(node, first + 1);
    tree_unref(right);
}

static struct node *set_in_leaf(struct node *leaf, struct key key, struct value value)
{
    int slot = node_search(leaf, key);
    if (slot < leaf->count && key_compare(leaf->slots[slot].key, key) == 0) {
        if (value.data && value.len == leaf->slots[slot].len) {
            memcpy(leaf->room + leaf->slots[slot].offset, value.data, value.len);
            return NULL;
        }
        node_remove(leaf, slot);
    }
    return value.data ? insert(leaf, slot, key, value) : NULL;
}

static struct node *set(struct node *node, struct key key, struct value value)
{
    if (!node->level)
        return set_in_leaf(node, key, value);
    int slot = node_route(node, key);
    struct node *right = set(own_child(node, slot), key, value);
    if (right)
        return insert(node, slot + 1, right->slots[0].key, child_value(&right));
    if (!value.data)
        rebalance(node, slot);
    return NULL;
}

void tree_set(struct node **root, struct key key, struct value value)
{
    assert(value.len <= TREE_VALUE_MAX);
    struct node *top = *root ? own(*root) : node_new(0);
    struct node *right = set(top, key, value);
    if (right) {
        struct node *left = top;
        top = node_new(left->level + 1);
        node_insert(top, 0, (struct key){ 0 }, child_value(&left));
        node_insert(top, 1, right->slots[0].key, child_value(&right));
    }
    while (top->level && top->count == 1) {
        struct node *only = tree_ref(node_child(top, 0));
        tree_unref(top);
        top = only;
    }
    if (!top->count && !top->lost) {
        tree_unref(top);
        top = NULL;
    }
    *root = top;
}
