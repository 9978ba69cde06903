#include "overlay/volume/items.h"

#include <endian.h>

#include "util/error.h"

int item_attr(const struct node *root, uint64_t inode, struct attr *out)
{
    struct value value = tree_get(root, item_key(inode, KIND_ATTR, 0));
    if (!value.data)
        return fail_bare(ENOENT);
    struct wire in = wire_from(value.data, value.len);
    attr_unpack(&in, inode, out);
    return in.bad ? fail_bare(EIO) : 0;
}

bool item_pieces(const struct node *root, struct key first, struct buf *out)
{
    struct key key = first;
    for (;; key.low++) {
        struct value piece = tree_get(root, key);
        if (!piece.data)
            return key.low != first.low;
        buf_add(out, piece.data, piece.len);
        if (piece.len < TREE_VALUE_MAX)
            return true;
    }
}

void named_unpack(struct value value, struct named *out)
{
    struct wire in = wire_from(value.data, value.len);
    out->number = wire_get(&in);
    if (in.left)
        memcpy(out->name, in.at, in.left);
    out->name[in.left] = '\0';
}

struct value named_pack(uint64_t number, const char *name, uint8_t out[TREE_VALUE_MAX])
{
    uint8_t *at = wire_pack(out, number);
    size_t len = strlen(name);
    assert(len <= TREE_VALUE_MAX - WIRE_NUMBER_MAX);
    return (struct value){ out, (uint8_t *)mempcpy(at, name, len) - out };
}

uint64_t value_number(struct value value)
{
    struct wire in = wire_from(value.data, value.len);
    return wire_get(&in);
}

struct extent extent_unpack(struct key key, struct value value)
{
    struct wire in = wire_from(value.data, value.len);
    struct extent extent = { .kind = wire_get(&in), .end = key.low };
    uint64_t len = wire_get(&in);
    extent.start = extent.end - MIN(len, extent.end);
    if (extent.kind != EXTENT_STORED)
        return extent;
    extent.skip = wire_get(&in);
    extent.chunk.len = extent.skip + len + wire_get(&in);
    extent.chunk.address = wire_get(&in);
    /* What cannot be a chunk is given no length, and reading it fails. */
    if (in.left != sizeof extent.chunk.hash || extent.chunk.len > CHUNK_MAX ||
        extent.skip > extent.chunk.len || len > extent.chunk.len - extent.skip) {
        extent.chunk.len = 0;
        return extent;
    }
    memcpy(&extent.chunk.hash, in.at, sizeof extent.chunk.hash);
    extent.chunk.hash = le64toh(extent.chunk.hash);
    return extent;
}

struct value extent_pack(const struct extent *extent, uint8_t out[EXTENT_PACKED_MAX])
{
    uint64_t len = extent->end - extent->start;
    uint8_t *at = wire_pack(wire_pack(out, extent->kind), len);
    if (extent->kind == EXTENT_STORED) {
        uint64_t hash = htole64(extent->chunk.hash);
        at = wire_pack(at, extent->skip);
        at = wire_pack(at, extent->chunk.len - extent->skip - len);
        at = wire_pack(at, extent->chunk.address);
        at = mempcpy(at, &hash, sizeof hash);
    }
    return (struct value){ out, at - out };
}

struct extent extent_clip(struct extent extent, uint64_t start, uint64_t end)
{
    if (start > extent.start) {
        extent.skip += extent.kind == EXTENT_STORED ? start - extent.start : 0;
        extent.start = start;
    }
    extent.end = MIN(extent.end, end);
    return extent;
}

int64_t item_weight(struct key key, struct value value)
{
    enum {
        INODE_WEIGHT = 512
    };
    if (!value.data)
        return 0;
    if (key_kind(key) == KIND_ATTR)
        return INODE_WEIGHT;
    if (key_kind(key) != KIND_EXTENT)
        return 0;
    struct extent extent = extent_unpack(key, value);
    uint64_t len = MIN(extent.end - extent.start, CHUNK_MAX);
    return extent.kind == EXTENT_STORED ? (int64_t)MAX(len, EXTENT_WEIGHT_LEAST) : 0;
}

uint64_t item_parent(const struct node *root, uint64_t inode, uint64_t *position)
{
    struct cursor cursor;
    ITEM_EACH (&cursor, root, inode, KIND_PARENT, 0) {
        *position = cursor.key.low;
        return value_number(cursor.value);
    }
    return 0;
}

int item_entry_path(const struct node *root, uint64_t dir, uint64_t position, struct buf *out)
{
    char path[TREE_PATH_MAX];
    size_t start = sizeof path;
    int r = 0;
    for (;;) {
        struct value value = tree_get(root, item_key(dir, KIND_ENTRY, position));
        struct wire in = wire_from(value.data, value.len);
        wire_get(&in);
        if (!dir || in.bad || !in.left)
            return fail_bare(ENOENT);
        if (in.left + 1 > start) {
            r = fail_bare(ENAMETOOLONG);
            break;
        }
        start -= in.left;
        memcpy(path + start, in.at, in.left);
        if (dir == ROOT_INODE)
            break;
        path[--start] = '/';
        dir = item_parent(root, dir, &position);
    }
    buf_add(out, path + start, sizeof path - start);
    return r;
}

int item_path(const struct node *root, uint64_t inode, struct buf *out)
{
    if (inode == ROOT_INODE)
        return 0;
    uint64_t position = 0, dir = item_parent(root, inode, &position);
    return item_entry_path(root, dir, position, out);
}
