/* The indexes of some packs (gitformat-pack(5), version 2): which objects they hold. */
#pragma once

#include "sync/git/oid.h"

struct pack_index {
    const uint8_t *data;
    size_t len, count;
};

/* Set `id_len`, and leave the rest zero. */
struct packed {
    struct pack_index *items;
    size_t count, room, id_len;
};

/* Maps DIR/NAME.idx, where `dir` is relative to `at`. */
int packed_add(struct packed *packed, int at, const char *dir, const char *name);
void packed_drop(struct packed *packed);
/* The object's place in the first pack that has it, or -1. Only the id at the start of `hex`
 * counts.
 */
ssize_t packed_find(const struct packed *packed, const char *hex);
/* Appends a line with the id of each object of one of the packs. */
void packed_list(const struct packed *packed, size_t which, struct buf *out);
/* Whether `all` has every object of `some`. */
bool packed_covers(const struct packed *all, const struct packed *some);

static inline bool packed_has(const struct packed *packed, const char *hex)
{
    return packed_find(packed, hex) >= 0;
}
