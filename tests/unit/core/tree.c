/* The B-tree against an array. */
#include "overlay/btree/tree.h"

#include "tests/unit/seed.h"
#include "tests/unit/unit.h"

enum {
    KEYS = 6000,
    COPIES = 4,
};

/* For each key, what its value is made from; 0 if it has none. */
struct model {
    struct node *root;
    uint32_t stamps[KEYS];
};

static struct key key_of(size_t index)
{
    return (struct key){ index / 7, index % 7 * (UINT64_MAX / 6) };
}

static size_t index_of(struct key key)
{
    return key.high * 7 + key.low / (UINT64_MAX / 6);
}

static struct value value_of(uint32_t stamp, uint8_t *room)
{
    size_t len = stamp % 16 ? 4 + stamp % 40 : TREE_VALUE_MAX - stamp / 16 % 200;
    memset(room, (int)stamp, len);
    memcpy(room, &stamp, sizeof stamp);
    return (struct value){ stamp ? room : NULL, stamp ? len : 0 };
}

static void expect_same(const struct model *model)
{
    uint8_t room[TREE_VALUE_MAX];
    struct cursor cursor;
    bool more = cursor_seek(&cursor, model->root, (struct key){ 0 });
    assert_true(tree_sound(model->root));
    for (size_t i = 0; i < KEYS; i++) {
        struct value wanted = value_of(model->stamps[i], room);
        assert_true(value_equal(tree_get(model->root, key_of(i)), wanted));
        if (!wanted.data)
            continue;
        assert_true(more && index_of(cursor.key) == i && value_equal(cursor.value, wanted));
        more = cursor_next(&cursor);
    }
    assert_false(more);
}

static void apply_difference(void *context, struct key key, struct value before, struct value after)
{
    uint8_t room[TREE_VALUE_MAX];
    uint32_t *stamp = (uint32_t *)context + index_of(key);
    assert_true(value_equal(before, value_of(*stamp, room)) && !value_equal(before, after));
    *stamp = 0;
    if (after.data)
        memcpy(stamp, after.data, sizeof *stamp);
}

static void change_a_run(struct model *model, uint64_t *seed)
{
    uint8_t room[TREE_VALUE_MAX];
    size_t at = below(seed, KEYS), stride = below(seed, 2) ? 1 : 1 + below(seed, KEYS);
    bool deletes = below(seed, 5) < 2;
    for (size_t count = below(seed, below(seed, 8) ? 400 : KEYS); count--;
         at = (at + stride) % KEYS) {
        model->stamps[at] = deletes ? 0 : (uint32_t)draw(seed);
        tree_set(&model->root, key_of(at), value_of(model->stamps[at], room));
    }
}

static void copies_stay_apart_and_diffs_are_exact(UNUSED void **state)
{
    static struct model models[COPIES];
    static uint32_t rebuilt[KEYS];
    uint64_t seed = setting("SEED");
    for (uint64_t round = 0; round < 300 * setting("SCALE"); round++) {
        struct model *one = &models[below(&seed, COPIES)], *other = &models[below(&seed, COPIES)];
        if (one != other && !below(&seed, 4)) {
            tree_unref(one->root);
            *one = *other;
            tree_ref(one->root);
        }
        change_a_run(one, &seed);
        expect_same(one);
        expect_same(other);
        memcpy(rebuilt, other->stamps, sizeof rebuilt);
        tree_diff(other->root, one->root, apply_difference, rebuilt);
        assert_memory_equal(rebuilt, one->stamps, sizeof rebuilt);
    }
    for (size_t i = 0; i < COPIES; i++)
        tree_unref(models[i].root);
}

int main(void)
{
    const struct CMUnitTest tests[] = { cmocka_unit_test(copies_stay_apart_and_diffs_are_exact) };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
