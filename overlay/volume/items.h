/* What a volume's tree holds. A key is (inode, kind, number); docs/format.md has the values. */
#pragma once

#include "overlay/btree/tree.h"
#include "overlay/store/segments.h"
#include "overlay/volume/attr.h"

/* Stored: never renumber one. */
enum kind {
    KIND_ATTR = 0,   /* 0 */
    KIND_PARENT = 1, /* the position of an entry that names this inode */
    KIND_ORIGIN = 2, /* a piece of the origin, or of a symbolic link's target */
    KIND_ENTRY = 3,  /* the position, from a keyed hash of the name */
    KIND_EXTENT = 4, /* the offset at which the extent ends */
    KIND_NOTE = 5,   /* under inode 0: a hash of the name, and a piece */
    KIND_LINK = 6,   /* under inode 0: a hash of the name */
    KIND_BITS = 3,
};

enum {
    NAME_BYTES_MAX = 255,
    ORIGIN_BYTES_MAX = 8192,
    /* Names whose hashes collide take the next positions. */
    POSITION_PROBES = 16,
};

static inline struct key item_key(uint64_t inode, enum kind kind, uint64_t number)
{
    return (struct key){ inode << KIND_BITS | kind, number };
}

static inline uint64_t key_inode(struct key key)
{
    return key.high >> KIND_BITS;
}

static inline enum kind key_kind(struct key key)
{
    return key.high & ((1 << KIND_BITS) - 1);
}

/* Runs the statement for each item of one inode and kind, from the number `first` on. */
#define ITEM_EACH(cursor, root, inode, kind, first) \
    for (bool more_ = cursor_seek(cursor, root, item_key(inode, kind, first)); \
         more_ && (cursor)->key.high == item_key(inode, kind, 0).high; \
         more_ = cursor_next(cursor))

int item_attr(const struct node *root, uint64_t inode, struct attr *out);
/* Appends the pieces numbered from `first` up to a gap. False if there is none. */
bool item_pieces(const struct node *root, struct key first, struct buf *out);

/* The value of an entry, or of a link: a number and a name. */
struct named {
    uint64_t number;
    char name[TREE_VALUE_MAX + 1];
};

void named_unpack(struct value value, struct named *out);
struct value named_pack(uint64_t number, const char *name, uint8_t out[TREE_VALUE_MAX]);
/* The number that a parent's, an entry's or a link's value starts with. */
uint64_t value_number(struct value value);

/* Stored: never renumber one. */
enum extent_kind {
    EXTENT_STORED = 0,
    EXTENT_ORIGIN = 1, /* the same offsets of the inode's origin */
    EXTENT_GONE = 2,   /* an old version whose bytes gc has taken */
};

struct extent {
    enum extent_kind kind;
    uint64_t start, end;
    struct chunk chunk; /* where stored: bytes of this, from `skip` on */
    uint32_t skip;
};

enum {
    EXTENT_PACKED_MAX = 6 * WIRE_NUMBER_MAX,
    EXTENT_WEIGHT_LEAST = 64, /* for the memory that a stored one takes */
};

struct extent extent_unpack(struct key key, struct value value);
struct value extent_pack(const struct extent *extent, uint8_t out[EXTENT_PACKED_MAX]);
/* The part of an extent between two offsets, which must overlap it. */
struct extent extent_clip(struct extent extent, uint64_t start, uint64_t end);

/* What an item counts against a quota. */
int64_t item_weight(struct key key, struct value value);
/* Appends the path of an inode. Past TREE_PATH_MAX it gives -ENAMETOOLONG and the path's end. */
int item_path(const struct node *root, uint64_t inode, struct buf *out);
/* The same for the entry at one position of a directory. */
int item_entry_path(const struct node *root, uint64_t dir, uint64_t position, struct buf *out);
/* The first directory that names the inode, or 0. */
uint64_t item_parent(const struct node *root, uint64_t inode, uint64_t *position);
