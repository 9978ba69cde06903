/* Walking trees. */
#include "overlay/btree/node.h"

static const struct node *top(const struct cursor *cursor)
{
    return cursor->nodes[cursor->depth - 1];
}

static int top_slot(const struct cursor *cursor)
{
    return cursor->slots[cursor->depth - 1];
}

/* Climbs out of the nodes that are used up. */
static void settle(struct cursor *cursor)
{
    while (cursor->depth && top_slot(cursor) >= top(cursor)->count)
        if (--cursor->depth)
            cursor->slots[cursor->depth - 1]++;
}

static void enter(struct cursor *cursor, const struct node *node, int slot)
{
    node_note_loss(node);
    cursor->nodes[cursor->depth] = node;
    cursor->slots[cursor->depth++] = slot;
}

static void descend(struct cursor *cursor)
{
    enter(cursor, node_child(top(cursor), top_slot(cursor)), 0);
    settle(cursor);
}

static void pass_over(struct cursor *cursor)
{
    cursor->slots[cursor->depth - 1]++;
    settle(cursor);
}

static bool reach_item(struct cursor *cursor)
{
    while (cursor->depth && top(cursor)->level)
        descend(cursor);
    if (!cursor->depth)
        return false;
    cursor->key = top(cursor)->slots[top_slot(cursor)].key;
    cursor->value = node_value(top(cursor), top_slot(cursor));
    return true;
}

bool cursor_seek(struct cursor *cursor, const struct node *root, struct key key)
{
    cursor->depth = 0;
    if (!root)
        return false;
    for (; root->level; root = node_child(root, top_slot(cursor)))
        enter(cursor, root, node_route(root, key));
    enter(cursor, root, node_search(root, key));
    settle(cursor);
    return reach_item(cursor);
}

bool cursor_next(struct cursor *cursor)
{
    pass_over(cursor);
    return reach_item(cursor);
}

static void start(struct cursor *cursor, const struct node *root)
{
    cursor->depth = 0;
    if (root)
        enter(cursor, root, 0);
    settle(cursor);
}

/* Each cursor stands at an item, at a whole subtree, or at the end. */
void tree_diff(const struct node *before, const struct node *after, tree_diff_fn *visit,
               void *context)
{
    struct cursor a = { 0 }, b = { 0 };
    if (before == after)
        return;
    start(&a, before);
    start(&b, after);
    while (a.depth || b.depth) {
        int a_level = a.depth ? top(&a)->level : 0, b_level = b.depth ? top(&b)->level : 0;
        if (a_level && a_level == b_level &&
            node_child(top(&a), top_slot(&a)) == node_child(top(&b), top_slot(&b))) {
            pass_over(&a);
            pass_over(&b);
        } else if (a_level || b_level) {
            descend(a_level >= b_level ? &a : &b);
            if (a_level == b_level)
                descend(&b);
        } else {
            bool in_a = reach_item(&a), in_b = reach_item(&b);
            int order = !in_a ? 1 : !in_b ? -1 : key_compare(a.key, b.key);
            struct value old = order <= 0 ? a.value : (struct value){ 0 };
            struct value new = order >= 0 ? b.value : (struct value){ 0 };
            if (!value_equal(old, new))
                visit(context, order <= 0 ? a.key : b.key, old, new);
            if (order <= 0)
                pass_over(&a);
            if (order >= 0)
                pass_over(&b);
        }
    }
}

void tree_visit_once(struct node *root, uint32_t pass, tree_item_fn *visit, void *context)
{
    if (!root || root->pass == pass)
        return;
    root->pass = pass;
    for (int i = 0; i < root->count; i++) {
        if (root->level)
            tree_visit_once(node_child(root, i), pass, visit, context);
        else
            visit(context, root->slots[i].key, node_value(root, i));
    }
}

/* Every key must be at least `low`, and below `high` if there is one. */
static bool sound_between(const struct node *node, struct key low, const struct key *high)
{
    for (int i = 0; i < node->count; i++) {
        struct key key = node->level && !i ? low : node->slots[i].key;
        struct key next = i + 1 < node->count ? node->slots[i + 1].key : low;
        const struct key *bound = i + 1 < node->count ? &next : high;
        if (key_compare(key, low) < 0 || (bound && key_compare(key, *bound) >= 0))
            return false;
        if (node->level && (node_child(node, i)->level != node->level - 1 ||
                            !sound_between(node_child(node, i), key, bound)))
            return false;
    }
    return node->count || node->lost;
}

bool tree_sound(const struct node *root)
{
    return !root || sound_between(root, (struct key){ 0 }, NULL);
}
