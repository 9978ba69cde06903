/* Copying inodes between trees. */
#pragma once

#include "overlay/volume/txn.h"

/* Adds a copy of one inode of the tree `from`, without its entries, under a name that is free. */
int import_copy(struct volume *volume, uint64_t dir, const char *name, const struct node *from,
                const struct attr *attr, uint64_t *inode);
/* The same within a change that is under way. */
int import_copy_in(struct txn *txn, struct attr *dir, const char *name, const struct node *from,
                   const struct attr *attr, uint64_t *inode);
