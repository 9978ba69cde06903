/* The tape has a key and a value for each change. Once most of them are outdated, the others are
 * written again at its end, and it starts there. */
#include "util/tape_map.h"

#include "util/error.h"
#include "util/idmap.h"
#include "util/tape.h"
#include "util/thread.h"

enum {
    SLACK = 8 << 10
};

struct tape_map {
    pthread_mutex_t lock;
    struct tape *tape;
    struct idmap positions; /* of the values */
    uint64_t rewrite_at;
};

static void place(struct tape_map *map, uint64_t key, uint64_t position, size_t len)
{
    if (len)
        *idmap_insert(&map->positions, key) = position;
    else
        idmap_remove(&map->positions, key);
}

int tape_map_open(int fd, struct tape_map **out)
{
    AUTO(tape) struct tape *tape = NULL;
    TRY(tape_open(fd, &tape));
    if (tape_is_torn(tape))
        return fail(ESTALE, "its shared memory could not grow");
    struct tape_map *map = *out = xmalloc(sizeof *map);
    *map = (struct tape_map){ PTHREAD_MUTEX_INITIALIZER, TAKE(tape) };
    struct wire in = tape_read(map->tape, tape_start(map->tape));
    for (uint64_t key; (key = wire_get(&in));) {
        uint64_t position = tape_end(map->tape) - in.left;
        size_t len;
        wire_get_bytes(&in, &len);
        place(map, key, position, len);
    }
    map->rewrite_at = tape_end(map->tape);
    return 0;
}

void tape_map_close(struct tape_map *map)
{
    if (!map)
        return;
    tape_close(map->tape);
    idmap_drop(&map->positions);
    free(map);
}

/* Returns the value's position. */
static uint64_t put(struct tape *tape, uint64_t key, struct wire value)
{
    tape_put(tape, key);
    uint64_t position = tape_end(tape);
    tape_put_bytes(tape, value.at, value.left);
    tape_publish(tape);
    return position;
}

/* It is good until the tape changes. */
static struct wire find(const struct tape_map *map, uint64_t key)
{
    const uint64_t *position = idmap_find(&map->positions, key);
    struct wire in = position ? tape_read(map->tape, *position) : wire_from("", 0), value = { 0 };
    value.at = wire_get_bytes(&in, &value.left);
    return value;
}

static void rewrite(struct tape_map *map)
{
    uint64_t start = tape_end(map->tape);
    AUTO(buf) struct buf copy = { 0 };
    for (size_t i = 0; i < map->positions.room; i++) {
        struct idmap_slot *slot = &map->positions.slots[i];
        if (!slot->key)
            continue;
        struct wire value = find(map, slot->key);
        copy.len = 0;
        buf_add(&copy, value.at, value.left);
        slot->value = put(map->tape, slot->key, wire_from(copy.data, copy.len));
    }
    tape_forget(map->tape, start);
    uint64_t end = tape_end(map->tape);
    map->rewrite_at = end + MAX(end - start, map->positions.room) + SLACK;
}

static void set(struct tape_map *map, uint64_t key, struct wire value)
{
    LOCKED(&map->lock);
    if (!value.left && !idmap_find(&map->positions, key))
        return;
    place(map, key, put(map->tape, key, value), value.left);
    if (tape_end(map->tape) > map->rewrite_at)
        rewrite(map);
}

void tape_map_set(struct tape_map *map, uint64_t key, const struct buf *value)
{
    set(map, key, value ? wire_from(value->data, value->len) : wire_from("", 0));
}

void tape_map_get(struct tape_map *map, uint64_t key, struct buf *out)
{
    LOCKED(&map->lock);
    struct wire value = find(map, key);
    buf_add(out, value.at, value.left);
}

void tape_map_set_number(struct tape_map *map, uint64_t key, uint64_t number)
{
    uint8_t packed[WIRE_NUMBER_MAX];
    set(map, key, wire_from(packed, number ? wire_pack(packed, number) - packed : 0));
}

uint64_t tape_map_number(struct tape_map *map, uint64_t key)
{
    LOCKED(&map->lock);
    struct wire value = find(map, key);
    return wire_get(&value);
}

void tape_map_list(struct tape_map *map, struct tape_map_keys *out)
{
    LOCKED(&map->lock);
    for (size_t i = 0; i < map->positions.room; i++) {
        uint64_t key = map->positions.slots[i].key;
        if (key)
            VEC_PUSH(out, key);
    }
}
