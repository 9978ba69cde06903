#include "overlay/btree/node.h"

static __thread bool met_loss;

void node_note_loss(const struct node *node)
{
    if (node->lost)
        met_loss = true;
}

bool tree_met_loss(void)
{
    bool met = met_loss;
    met_loss = false;
    return met;
}

struct node *node_new(int level)
{
    assert(level < TREE_HEIGHT_MAX);
    struct node *node = xmalloc(sizeof *node);
    memset(node, 0, offsetof(struct node, room));
    atomic_init(&node->refs, 1);
    node->floor = NODE_ROOM;
    node->level = level;
    return node;
}

struct node *tree_ref(struct node *root)
{
    if (root)
        atomic_fetch_add_explicit(&root->refs, 1, memory_order_relaxed);
    return root;
}

void tree_unref(struct node *root)
{
    if (!root || atomic_fetch_sub_explicit(&root->refs, 1, memory_order_acq_rel) != 1)
        return;
    for (int i = 0; root->level && i < root->count; i++)
        tree_unref(node_child(root, i));
    free(root);
}

int node_search(const struct node *node, struct key key)
{
    int low = node->level != 0, high = node->count;
    while (low < high) {
        int middle = (low + high) / 2;
        if (key_compare(node->slots[middle].key, key) < 0)
            low = middle + 1;
        else
            high = middle;
    }
    return low;
}

int node_route(const struct node *node, struct key key)
{
    int slot = node_search(node, key);
    return slot < node->count && key_compare(node->slots[slot].key, key) == 0 ? slot : slot - 1;
}

static void close_gaps(struct node *node)
{
    uint8_t values[NODE_ROOM];
    size_t floor = NODE_ROOM;
    for (int i = 0; i < node->count; i++) {
        struct slot *slot = &node->slots[i];
        floor -= slot->len;
        memcpy(values + floor, node->room + slot->offset, slot->len);
        slot->offset = floor;
    }
    memcpy(node->room + floor, values + floor, NODE_ROOM - floor);
    node->floor = floor;
}

void node_insert(struct node *node, int slot, struct key key, struct value value)
{
    assert(node_fits(node, value.len));
    if ((node->count + 1) * sizeof(struct slot) + value.len > node->floor)
        close_gaps(node);
    node->floor -= value.len;
    memcpy(node->room + node->floor, value.data, value.len);
    memmove(node->slots + slot + 1, node->slots + slot, (node->count - slot) * sizeof(struct slot));
    node->slots[slot] = (struct slot){ key, node->floor, value.len };
    node->count++;
    node->used += sizeof(struct slot) + value.len;
}

void node_remove(struct node *node, int slot)
{
    if (node->slots[slot].offset == node->floor)
        node->floor += node->slots[slot].len;
    node->used -= sizeof(struct slot) + node->slots[slot].len;
    node->count--;
    memmove(node->slots + slot, node->slots + slot + 1, (node->count - slot) * sizeof(struct slot));
}
