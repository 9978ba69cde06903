/* A table from numbers other than 0 to bytes, which outlives its process on a tape (util/tape.h).
 * Each change is whole or not made. Safe from any thread, under any lock. */
#pragma once

#include "util/buf.h"

struct tape_map;

/* Borrows the memory file. -ESTALE if its tape is torn. */
int tape_map_open(int fd, struct tape_map **out);
/* NULL is fine. */
void tape_map_close(struct tape_map *map);
DEFINE_DROP(tape_map, tape_map_close)

/* No bytes, or NULL, remove the key. */
void tape_map_set(struct tape_map *map, uint64_t key, const struct buf *value);
/* Appends the value, if there is one. */
void tape_map_get(struct tape_map *map, uint64_t key, struct buf *out);

/* The same for numbers, of which 0 stands for none. */
void tape_map_set_number(struct tape_map *map, uint64_t key, uint64_t number);
uint64_t tape_map_number(struct tape_map *map, uint64_t key);

struct tape_map_keys {
    uint64_t *items;
    size_t count, room;
};

/* Appends them all, in no order. */
void tape_map_list(struct tape_map *map, struct tape_map_keys *out);
