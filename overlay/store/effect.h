/* What one row of the journal did to a tree: a list of edits, each with the key's value before and
 * after. Replay goes forwards through them, and the past is reached by going backwards. */
#pragma once

#include "overlay/btree/tree.h"
#include "util/wire.h"

enum {
    EFFECT_TAIL_EDITS = 2
};

struct edit {
    struct key key;
    struct value before, after;
};

void effect_add(struct buf *effect, const struct edit *edit);
/* False at the end, or at a malformed edit, which sets in->bad. The values point into the input. */
bool effect_next(struct wire *in, struct edit *edit);

/* Appends the effect `more`. Each effect has a short tail, which starts at *tail and `more_tail`.
 * An edit in the first one's tail becomes one with a later edit of its key, so a run of writes
 * records its file's attributes, and an extent that grows, once. */
void effect_join(struct buf *effect, size_t *tail, struct value more, size_t more_tail);
