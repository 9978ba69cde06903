/* Which chunk was last seen with a hash. A cache: past its bound, new chunks displace old ones.
 * Zero is empty. The caller locks. */
#pragma once

#include "overlay/store/segments.h"

struct dedupe {
    struct dedupe_slot *slots;
    size_t count, room;
};

void dedupe_add(struct dedupe *index, const struct chunk *chunk);
/* Sets chunk->address if a chunk of that hash and length is known. */
bool dedupe_find(const struct dedupe *index, struct chunk *chunk);
void dedupe_drop(struct dedupe *index);
