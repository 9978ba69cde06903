/* A hash table from bytes to pointers. Zero is empty. It copies keys and never owns values. */
#pragma once

#include "util/base.h"

struct map_slot {
    char *key; /* followed by a NUL; NULL in an unused slot */
    size_t len;
    uint64_t hash;
    void *value;
};

struct map {
    struct map_slot *slots;
    size_t count, room;
};

/* NULL if the key is absent. */
struct map_slot *map_find(const struct map *map, const void *key, size_t len);
/* Adds the key with a NULL value if it is absent. The slot is good until the next change. */
struct map_slot *map_insert(struct map *map, const void *key, size_t len)
    __attribute__((returns_nonnull));
/* Returns the value that the key had. */
void *map_remove(struct map *map, const void *key, size_t len);
struct map_slot *map_next(const struct map *map, struct map_slot *after);
void map_drop(struct map *map);

#define MAP_EACH(slot, map) \
    for (struct map_slot * (slot) = map_next(map, NULL); (slot); (slot) = map_next(map, slot))

/* The same, for keys that are strings. */
static inline bool map_has(const struct map *map, const char *key)
{
    return map_find(map, key, strlen(key)) != NULL;
}

static inline void *map_get(const struct map *map, const char *key)
{
    struct map_slot *slot = map_find(map, key, strlen(key));
    return slot ? slot->value : NULL;
}

static inline void map_put(struct map *map, const char *key, void *value)
{
    map_insert(map, key, strlen(key))->value = value;
}

/* For keys that are paths: the slash that ends the nearest parent of `path` among them, or NULL. */
const char *map_nearest_parent(const struct map *map, const char *path);
