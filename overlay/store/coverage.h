/* A set of stored bytes, in grains of 64: 32 KiB of memory stand for 16 MiB, however many chunks
 * those are. Zero is empty. */
#pragma once

#include "util/idmap.h"

struct coverage {
    struct idmap places; /* of each span's bits in `words` */
    VEC(uint64_t) words;
};

void coverage_add(struct coverage *coverage, uint64_t address, uint64_t len);
bool coverage_has_all(const struct coverage *coverage, uint64_t address, uint64_t len);
bool coverage_has_any(const struct coverage *coverage, uint64_t address, uint64_t len);
void coverage_drop(struct coverage *coverage);
