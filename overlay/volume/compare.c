#include "overlay/volume/compare.h"

enum {
    PIECE = 1 << 20
};

struct side {
    const struct node *root;
    uint64_t inode;
};

/* An extent or a hole, from some offset on. */
struct stretch {
    struct extent extent;
    bool hole;
};

static struct stretch stretch_at(struct side side, uint64_t offset, uint64_t size)
{
    struct cursor cursor;
    ITEM_EACH (&cursor, side.root, side.inode, KIND_EXTENT, offset + 1) {
        struct extent extent = extent_unpack(cursor.key, cursor.value);
        if (extent.start <= offset)
            return (struct stretch){ extent_clip(extent, offset, size), false };
        size = MIN(size, extent.start);
        break;
    }
    return (struct stretch){ { .start = offset, .end = size }, true };
}

static bool same_origin(struct side a, struct side b)
{
    AUTO(buf) struct buf one = { 0 };
    AUTO(buf) struct buf other = { 0 };
    item_pieces(a.root, item_key(a.inode, KIND_ORIGIN, 0), &one);
    item_pieces(b.root, item_key(b.inode, KIND_ORIGIN, 0), &other);
    return buf_equal(&one, &other);
}

/* Judges the bytes from `offset` to *end, which it sets. */
static enum likeness compare_stretch(struct side a, struct side b, uint64_t offset, uint64_t size,
                                     uint64_t *end)
{
    struct stretch one = stretch_at(a, offset, size), other = stretch_at(b, offset, size);
    const struct extent *x = &one.extent, *y = &other.extent;
    *end = MIN(x->end, y->end);
    if (one.hole || other.hole)
        return one.hole == other.hole ? LIKENESS_SAME : LIKENESS_UNSURE;
    if (x->kind == EXTENT_GONE || y->kind == EXTENT_GONE)
        return x->kind == y->kind && a.inode == b.inode ? LIKENESS_SAME : LIKENESS_DIFFERENT;
    if (x->kind != y->kind)
        return LIKENESS_UNSURE;
    if (x->kind != EXTENT_STORED)
        return same_origin(a, b) ? LIKENESS_SAME : LIKENESS_UNSURE;
    if (x->chunk.address + x->skip == y->chunk.address + y->skip)
        return LIKENESS_SAME;
    bool whole = x->chunk.len == *end - offset && y->chunk.len == x->chunk.len;
    return whole && x->chunk.hash != y->chunk.hash ? LIKENESS_DIFFERENT : LIKENESS_UNSURE;
}

enum likeness compare_items(const struct node *a, const struct attr *a_file, const struct node *b,
                            const struct attr *b_file)
{
    struct side one = { a, a_file->inode }, other = { b, b_file->inode };
    if (a_file->size != b_file->size || a_file->rdev != b_file->rdev)
        return LIKENESS_DIFFERENT;
    if (S_ISLNK(a_file->mode))
        return same_origin(one, other) ? LIKENESS_SAME : LIKENESS_DIFFERENT;
    enum likeness verdict = LIKENESS_SAME;
    for (uint64_t at = 0, end; at < a_file->size; at = end) {
        enum likeness part = compare_stretch(one, other, at, a_file->size, &end);
        if (part == LIKENESS_DIFFERENT)
            return part;
        verdict = MAX(verdict, part);
    }
    return verdict;
}

static int read_exactly(struct volume *volume, uint64_t inode, uint64_t offset, char *data,
                        size_t len)
{
    ssize_t n = volume_read(volume, inode, offset, data, len);
    return n < 0 ? (int)n : (size_t)n == len ? 0 : fail_bare(EIO);
}

int volume_same_contents(struct volume *a, uint64_t a_inode, struct volume *b, uint64_t b_inode)
{
    AUTO(node) struct node *a_root = volume_root(a);
    AUTO(node) struct node *b_root = volume_root(b);
    struct attr one, other;
    TRY(volume_vouch(item_attr(a_root, a_inode, &one)));
    TRY(volume_vouch(item_attr(b_root, b_inode, &other)));
    if ((one.mode ^ other.mode) & S_IFMT)
        return 0;
    enum likeness verdict = compare_items(a_root, &one, b_root, &other);
    if (verdict != LIKENESS_UNSURE)
        return volume_vouch(verdict == LIKENESS_SAME);
    size_t room = MIN(one.size, PIECE);
    AUTO(mem) char *data = xmalloc(2 * room);
    for (uint64_t at = 0, end; at < one.size; at = end) {
        if (compare_stretch((struct side){ a_root, a_inode }, (struct side){ b_root, b_inode }, at,
                            one.size, &end) == LIKENESS_SAME)
            continue;
        end = MIN(one.size, at + room);
        TRY(read_exactly(a, a_inode, at, data, end - at));
        TRY(read_exactly(b, b_inode, at, data + room, end - at));
        if (memcmp(data, data + room, end - at) != 0)
            return 0;
    }
    return volume_vouch(1);
}
