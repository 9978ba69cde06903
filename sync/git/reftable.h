/* The refs in git's reftable files, which may be an agent's. Their logs are not read. */
#pragma once

#include "util/buf.h"
#include "util/map.h"

/* From each name to the text that it would have as a loose ref. Zero is empty. */
struct reftable {
    struct map refs;
};

/* Applies a stack's next newer table. False if it is damaged, or makes more than `most` refs. */
bool reftable_add(struct reftable *stack, const struct buf *table, size_t most);
/* A ref_read_fn, whose context is a struct reftable. */
int reftable_read(void *stack, const char *name, struct buf *out);
void reftable_drop(struct reftable *stack);
