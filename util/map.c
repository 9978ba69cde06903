#include "util/map.h"

#include <sys/auxv.h>
#include <xxhash.h>

/* Seeded per process, since agents choose the names that become keys. */
static uint64_t hash_of(const void *key, size_t len)
{
    uint64_t seed;
    memcpy(&seed, (const void *)getauxval(AT_RANDOM), sizeof seed);
    return XXH3_64bits_withSeed(key, len, seed);
}

static struct map_slot *probe(const struct map *map, const void *key, size_t len, uint64_t hash)
{
    for (size_t i = hash;; i++) {
        struct map_slot *slot = &map->slots[i & (map->room - 1)];
        if (!slot->key ||
            (slot->hash == hash && slot->len == len && memcmp(slot->key, key, len) == 0))
            return slot;
    }
}

struct map_slot *map_find(const struct map *map, const void *key, size_t len)
{
    if (!map->count)
        return NULL;
    struct map_slot *slot = probe(map, key, len, hash_of(key, len));
    return slot->key ? slot : NULL;
}

static void grow(struct map *map)
{
    struct map old = *map;
    map->room = old.room ? old.room * 2 : 16;
    map->slots = xcalloc(map->room, sizeof *map->slots);
    MAP_EACH (slot, &old)
        *probe(map, slot->key, slot->len, slot->hash) = *slot;
    free(old.slots);
}

struct map_slot *map_insert(struct map *map, const void *key, size_t len)
{
    if (map->count * 4 >= map->room * 3)
        grow(map);
    uint64_t hash = hash_of(key, len);
    struct map_slot *slot = probe(map, key, len, hash);
    if (!slot->key) {
        *slot = (struct map_slot){ xmemdup(key, len), len, hash, NULL };
        map->count++;
    }
    return slot;
}

void *map_remove(struct map *map, const void *key, size_t len)
{
    struct map_slot *slot = map_find(map, key, len);
    if (!slot)
        return NULL;
    void *value = slot->value;
    free(slot->key);
    /* Later slots of the run move back into the gap, unless that would pass their home. */
    size_t mask = map->room - 1;
    size_t gap = slot - map->slots;
    for (size_t i = (gap + 1) & mask; map->slots[i].key; i = (i + 1) & mask) {
        if (((i - map->slots[i].hash) & mask) >= ((i - gap) & mask)) {
            map->slots[gap] = map->slots[i];
            gap = i;
        }
    }
    map->slots[gap] = (struct map_slot){ 0 };
    map->count--;
    return value;
}

struct map_slot *map_next(const struct map *map, struct map_slot *after)
{
    for (size_t i = after ? (size_t)(after - map->slots) + 1 : 0; i < map->room; i++)
        if (map->slots[i].key)
            return &map->slots[i];
    return NULL;
}

void map_drop(struct map *map)
{
    MAP_EACH (slot, map)
        free(slot->key);
    free(map->slots);
    *map = (struct map){ 0 };
}

const char *map_nearest_parent(const struct map *map, const char *path)
{
    const char *end = strrchr(path, '/');
    while (end && !map_find(map, path, end - path))
        end = memrchr(path, '/', end - path);
    return end;
}
