/* Writing the trees out, and bringing them back. */
#pragma once

#include "overlay/btree/node.h"
#include "overlay/internal.h"

void captures_drop(struct captures *list);
/* Every kept volume. The caller has closed the barrier. */
void store_capture(struct store *store, struct captures *out);
/* Takes the volumes as they are, just loaded, for the last checkpoint. */
void checkpoint_adopt(struct store *store);

/* Loads the last checkpoint, applies the rows after it and starts the journal. Damage that leaves
 * something to read is no error, but makes the store read-only. */
int store_load(struct store *store);
/* Applies one row. The caller is alone. */
int replay_row(struct store *store, const struct row *row);
/* The same for one effect, on any tree. */
int replay_effect(struct store *store, struct node **root, struct value effect);
/* Appends the checkpoint's record, or its copy: -ENOENT if there is neither. */
int checkpoint_read(struct db *db, struct buf *out);
