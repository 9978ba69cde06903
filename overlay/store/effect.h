/* What one row of the journal did to a tree: a list of edits, each with the key's value before and
 * after. Replay goes forwards through them, and the past is reached by going backwards. */
#pragma once

#include "overlay/btree/tree.h"
#include "util/wire.h"

struct edit {
    struct key key;
    struct value before, after;
};

void effect_add(struct buf *effect, const struct edit *edit);
/* False at the end, or at a malformed edit, which sets in->bad. The values point into the input. */
bool effect_next(struct wire *in, struct edit *edit);

/* Appends the effect `more`, whose last edit starts at `more_last`, to one whose last edit starts
 * at *last. If those two edit one key they become one edit, so a run of writes records its file's
 * attributes once. */
void effect_join(struct buf *effect, size_t *last, struct value more, size_t more_last);
