/* Reading a file's contents. Extents are noted under the volume's lock and read outside it. */
#include "overlay/internal.h"

enum {
    RUN_MAX = 256,
    TRIES = 4,
};

struct reading {
    VEC(struct extent) extents;
    struct buf origin;
    uint64_t start, end, changes;
    bool is_link;
};

static void reading_drop(struct reading *reading)
{
    free(reading->extents.items);
    buf_drop(&reading->origin);
}

static int plan(struct volume *volume, uint64_t inode, uint64_t offset, size_t len,
                struct reading *out)
{
    struct attr file;
    struct node **root;
    struct cursor cursor;
    LOCKED(&volume->lock);
    TRY(volume_locate(volume, inode, &file, &root));
    if (!S_ISREG(file.mode) && !S_ISLNK(file.mode))
        return S_ISDIR(file.mode) ? fail_bare(EISDIR) : fail_bare(EINVAL);
    out->changes = volume->changes;
    out->start = MIN(offset, file.size);
    out->end = out->start + MIN(len, file.size - out->start);
    out->is_link = S_ISLNK(file.mode);
    bool needs_origin = out->is_link;
    ITEM_EACH (&cursor, *root, inode, KIND_EXTENT, out->start + 1) {
        struct extent extent = extent_unpack(cursor.key, cursor.value);
        if (extent.start >= out->end)
            break;
        needs_origin |= extent.kind == EXTENT_ORIGIN;
        VEC_PUSH(&out->extents, extent_clip(extent, out->start, out->end));
        if (extent.end >= out->end)
            break;
    }
    if (needs_origin)
        item_pieces(*root, item_key(inode, KIND_ORIGIN, 0), &out->origin);
    return 0;
}

static bool is_whole_chunk(const struct extent *extent)
{
    return extent->kind == EXTENT_STORED && extent->end - extent->start == extent->chunk.len;
}

/* A chunk's hash covers all of it, so all of it is read. */
static int load_part(struct store *store, const struct extent *extent, char *to)
{
    if (!extent->chunk.len)
        return fail_bare(EIO);
    AUTO(mem) char *whole = xmalloc(extent->chunk.len);
    TRY(segments_load(store->segments, &extent->chunk, 1, whole));
    memcpy(to, whole + extent->skip, extent->end - extent->start);
    return 0;
}

/* Loads the extent `first` and some that follow it without a gap. Returns how many. */
static int load_run(struct store *store, const struct reading *reading, size_t first, char *to)
{
    const struct extent *extent = &reading->extents.items[first];
    if (extent->kind == EXTENT_ORIGIN) {
        TRY(store->hooks.read_origin(store->hooks.context, &reading->origin, extent->start, to,
                                     extent->end - extent->start));
        return 1;
    }
    if (extent->kind != EXTENT_STORED)
        return fail(ESTALE, "this old version is no longer kept");
    struct chunk chunks[RUN_MAX];
    int count = 0;
    while (count < RUN_MAX && first + count < reading->extents.count &&
           is_whole_chunk(&extent[count]) &&
           (!count || extent[count].start == extent[count - 1].end)) {
        chunks[count] = extent[count].chunk;
        count++;
    }
    int r =
        count ? segments_load(store->segments, chunks, count, to) : load_part(store, extent, to);
    return r < 0 ? fail(EIO, "its stored contents are damaged or unreadable") : MAX(count, 1);
}

static int load(struct store *store, const struct reading *reading, char *data)
{
    if (reading->is_link) {
        if (reading->end > reading->origin.len)
            return fail_bare(EIO);
        memcpy(data, buf_text(&reading->origin) + reading->start, reading->end - reading->start);
        return 0;
    }
    uint64_t at = reading->start;
    for (size_t i = 0; i < reading->extents.count;) {
        uint64_t start = reading->extents.items[i].start;
        if (start < at)
            return fail_bare(EIO);
        memset(data + (at - reading->start), 0, start - at);
        int count = load_run(store, reading, i, data + (start - reading->start));
        TRY(count);
        i += count;
        at = reading->extents.items[i - 1].end;
    }
    memset(data + (at - reading->start), 0, reading->end - at);
    return 0;
}

static bool changed_since(struct volume *volume, uint64_t changes)
{
    LOCKED(&volume->lock);
    return volume->changes != changes;
}

ssize_t volume_read(struct volume *volume, uint64_t inode, uint64_t offset, void *data, size_t len)
{
    for (int tries = 1;; tries++) {
        AUTO(reading) struct reading reading = { 0 };
        TRY(volume_vouch(plan(volume, inode, offset, len, &reading)));
        if (reading.start == reading.end)
            return 0;
        int r = load(volume->store, &reading, data);
        /* The file may have been rewritten meanwhile, and gc may have taken the old bytes. */
        if (r != -EIO || tries == TRIES || !changed_since(volume, reading.changes))
            return r < 0 ? r : (ssize_t)(reading.end - reading.start);
    }
}

int volume_read_file(struct volume *volume, const char *path, size_t limit, struct buf *out)
{
    struct attr file;
    TRY(volume_resolve(volume, path, &file));
    if (file.size > limit && !S_ISDIR(file.mode))
        return fail_bare(EFBIG);
    ssize_t n = volume_read(volume, file.inode, 0, buf_reserve(out, file.size), file.size);
    buf_resize(out, out->len + MAX(n, 0));
    return n < 0 ? (int)n : 0;
}

static int seek(struct volume *volume, uint64_t inode, uint64_t *offset, int whence)
{
    struct attr file;
    struct node **root;
    struct cursor cursor;
    LOCKED(&volume->lock);
    TRY(volume_locate(volume, inode, &file, &root));
    if (*offset >= file.size)
        return fail_bare(ENXIO);
    if (file.filled == file.size) {
        *offset = whence == SEEK_HOLE ? file.size : *offset;
        return 0;
    }
    ITEM_EACH (&cursor, *root, inode, KIND_EXTENT, *offset + 1) {
        struct extent extent = extent_unpack(cursor.key, cursor.value);
        if (whence == SEEK_DATA) {
            *offset = MAX(*offset, extent.start);
            return 0;
        }
        if (extent.start > *offset)
            break;
        *offset = extent.end;
    }
    return whence == SEEK_DATA ? fail_bare(ENXIO) : 0;
}

int64_t volume_seek(struct volume *volume, uint64_t inode, uint64_t offset, int whence)
{
    if (whence != SEEK_DATA && whence != SEEK_HOLE)
        return fail_bare(EINVAL);
    TRY(volume_vouch(seek(volume, inode, &offset, whence)));
    return (int64_t)offset;
}

int volume_origin(struct volume *volume, uint64_t inode, struct buf *out)
{
    LOCKED(&volume->lock);
    bool found = item_pieces(volume->root, item_key(inode, KIND_ORIGIN, 0), out);
    return volume_vouch(found ? 0 : fail_bare(ENODATA));
}
