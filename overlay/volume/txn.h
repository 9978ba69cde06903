/* One atomic change to a volume, and its row. Check everything before the first edit: there is no
 * way back. */
#pragma once

#include "overlay/internal.h"

enum {
    /* What a change that stores no contents asks of the disk. */
    TXN_SMALL = 512
};

struct txn {
    struct volume *volume;
    const struct actor *actor;
    struct node **root; /* the volume's, or its limbo */
    struct timespec now;
    pthread_rwlock_t *barrier;
    bool locked;
    bool widespread;   /* more than the named paths have changed */
    size_t tail, last; /* where the last two edits start */
    VEC(size_t) cuts;  /* where a very large effect goes on in another row */
};

/* Waits for room and enters the barrier. `bytes` is 0 for a change that only takes away. */
int txn_enter(struct txn *txn, struct volume *volume, const struct actor *actor, uint64_t bytes);
/* Takes the volume's lock. -EDQUOT if `growth` is too much. */
int txn_lock(struct txn *txn, uint64_t growth);
/* Both. */
int txn_begin(struct txn *txn, struct volume *volume, const struct actor *actor, uint64_t bytes);
void txn_drop(struct txn *txn);

/* Turns the change to the tree that holds this inode. */
int txn_locate(struct txn *txn, uint64_t inode, struct attr *out);

/* The value must not point into the tree. */
void txn_set(struct txn *txn, struct key key, struct value value);
void txn_set_attr(struct txn *txn, const struct attr *attr);
/* Replaces the pieces numbered from `first` on. */
void txn_set_pieces(struct txn *txn, struct key first, const void *data, size_t len);
void txn_clear(struct txn *txn, uint64_t inode, enum kind kind);

/* Gives `file` a name in `dir`, or takes one away, and adjusts the link counts in both records. The
 * caller stores them. */
void txn_add_entry(struct txn *txn, struct attr *dir, uint64_t position, const char *name,
                   struct attr *file);
void txn_remove_entry(struct txn *txn, struct attr *dir, uint64_t position, struct attr *file);
/* Stores a file that has lost a name, or deletes it if that was its last. */
void txn_release(struct txn *txn, const struct attr *file);
/* Drops the items of files without a name, from `first` up to the key whose high half is `last`.
 * The caller holds the lock, and has no change under way. */
void limbo_clear(struct volume *volume, struct key first, uint64_t last);
/* A record for a new inode, with no name yet. */
struct attr txn_new_inode(struct txn *txn, uint32_t mode);
uint64_t inode_number(uint64_t inode);

/* Set the row's two paths. */
void txn_name(struct txn *txn, uint64_t dir, const char *name);
void txn_name_source(struct txn *txn, uint64_t dir, const char *name);
/* Journals the edits. `file`, if given, names the row where txn_name has not, and lets later writes
 * to it join the row; give it only for a change to no other file but its directory. */
void txn_commit(struct txn *txn, enum op op, const struct attr *file);
