/* Changing a file's contents and attributes. */
#include <fcntl.h>

#include "overlay/volume/txn.h"

static void set_extent(struct txn *txn, uint64_t inode, struct extent extent)
{
    uint8_t packed[EXTENT_PACKED_MAX];
    txn_set(txn, item_key(inode, KIND_EXTENT, extent.end), extent_pack(&extent, packed));
}

/* Makes a hole between two offsets. */
static void punch(struct txn *txn, struct attr *file, uint64_t start, uint64_t end)
{
    struct key first = item_key(file->inode, KIND_EXTENT, start + 1);
    struct cursor cursor;
    while (start < MIN(end, file->size) && cursor_seek(&cursor, *txn->root, first) &&
           cursor.key.high == first.high) {
        struct extent extent = extent_unpack(cursor.key, cursor.value);
        if (extent.start >= end)
            break;
        file->filled -= MIN(extent.end, end) - MAX(extent.start, start);
        if (extent.end > end)
            set_extent(txn, file->inode, extent_clip(extent, end, extent.end));
        else
            txn_set(txn, cursor.key, (struct value){ 0 });
        if (extent.start < start)
            set_extent(txn, file->inode, extent_clip(extent, extent.start, start));
    }
}

static int check_range(uint64_t offset, uint64_t len)
{
    return offset > FILE_SIZE_MAX || len > FILE_SIZE_MAX - offset ? fail_bare(EFBIG) : 0;
}

static int locate_regular(struct txn *txn, uint64_t inode, struct attr *out)
{
    TRY(txn_locate(txn, inode, out));
    return S_ISREG(out->mode) ? 0 : S_ISDIR(out->mode) ? fail_bare(EISDIR) : fail_bare(EINVAL);
}

/* -EDQUOT if a write would take the volume past its quota. Asked before the bytes are stored, so
 * that a writer who ignores the error takes no disk. */
static int check_quota(struct volume *volume, uint64_t inode, uint64_t offset, uint64_t len)
{
    if (!volume->quota)
        return 0;
    struct attr attr;
    struct node **root;
    struct cursor cursor;
    LOCKED(&volume->lock);
    TRY(volume_locate(volume, inode, &attr, &root));
    int64_t growth = (int64_t)MAX(len, EXTENT_WEIGHT_LEAST);
    ITEM_EACH (&cursor, *root, inode, KIND_EXTENT, offset + 1) {
        struct extent extent = extent_unpack(cursor.key, cursor.value);
        if (extent.start >= offset + len)
            break;
        uint64_t covered = MIN(extent.end, offset + len) - MAX(extent.start, offset);
        if (extent.kind == EXTENT_STORED)
            growth -= covered == extent.end - extent.start ? item_weight(cursor.key, cursor.value)
                                                           : (int64_t)covered;
    }
    return growth > 0 && volume->usage + growth > (int64_t)volume->quota ? fail_bare(EDQUOT) : 0;
}

/* The extent that ends at this offset, and with its chunk; else one whose chunk has no length. */
static struct extent extent_before(const struct node *root, uint64_t inode, uint64_t offset)
{
    struct key key = item_key(inode, KIND_EXTENT, offset);
    struct value value = tree_get(root, key);
    struct extent extent = value.data ? extent_unpack(key, value) : (struct extent){ 0 };
    return extent.skip + offset - extent.start == extent.chunk.len ? extent : (struct extent){ 0 };
}

static struct chunk chunk_before(struct volume *volume, uint64_t inode, uint64_t offset)
{
    struct attr attr;
    struct node **root;
    LOCKED(&volume->lock);
    return volume_locate(volume, inode, &attr, &root) < 0
               ? (struct chunk){ 0 }
               : extent_before(*root, inode, offset).chunk;
}

/* Puts the last `len` bytes of a chunk into a hole. If the chunk has grown, so does its extent. */
static void put_chunk(struct txn *txn, uint64_t inode, uint64_t offset, size_t len,
                      struct chunk chunk)
{
    struct extent extent = { EXTENT_STORED, offset, offset + len, chunk, chunk.len - len };
    struct extent before =
        extent.skip ? extent_before(*txn->root, inode, offset) : (struct extent){ 0 };
    if (extent.skip && before.chunk.len == extent.skip && before.chunk.address == chunk.address) {
        txn_set(txn, item_key(inode, KIND_EXTENT, offset), (struct value){ 0 });
        extent.start = before.start;
        extent.skip = before.skip;
    }
    set_extent(txn, inode, extent);
}

static int write_bytes(struct volume *volume, const struct actor *actor, enum op op, uint64_t inode,
                       uint64_t offset, const char *data, size_t len, int source)
{
    TRY(check_range(offset, len));
    if (!len)
        return 0;
    TRY(check_quota(volume, inode, offset, len));
    AUTO(txn) struct txn txn = { 0 };
    TRY(txn_enter(&txn, volume, actor, len + TXN_SMALL));
    size_t count = (len + CHUNK_MAX - 1) / CHUNK_MAX;
    struct chunk few[8];
    AUTO(mem) struct chunk *many = count > COUNT(few) ? xcalloc(count, sizeof *many) : NULL;
    struct chunk *chunks = many ? many : few;
    struct segments *segments = volume->store->segments;
    struct chunk last = op == OP_WRITE && offset && len <= APPEND_MAX
                            ? chunk_before(volume, inode, offset)
                            : (struct chunk){ 0 };
    for (size_t i = 0, at = 0; i < count; i++, at += CHUNK_MAX)
        TRY(last.len ? segments_append(segments, &last, data, len, &chunks[i])
                     : segments_store(segments, data + at, MIN(len - at, CHUNK_MAX), source,
                                      offset + at, &chunks[i]));

    struct attr file;
    TRY(txn_lock(&txn, 0));
    TRY(locate_regular(&txn, inode, &file));
    punch(&txn, &file, offset, offset + len);
    for (size_t i = 0, at = 0; i < count; i++, at += CHUNK_MAX)
        put_chunk(&txn, inode, offset + at, MIN(len - at, CHUNK_MAX), chunks[i]);
    file.filled += len;
    file.size = MAX(file.size, offset + len);
    if (op == OP_WRITE)
        file.mtime = file.ctime = txn.now;
    txn_set_attr(&txn, &file);
    txn_commit(&txn, op, op == OP_WRITE ? &file : NULL);
    return 0;
}

int volume_write(struct volume *volume, const struct actor *actor, uint64_t inode, uint64_t offset,
                 const void *data, size_t len)
{
    return write_bytes(volume, actor, OP_WRITE, inode, offset, data, len, -1);
}

int volume_fill(struct volume *volume, uint64_t inode, uint64_t offset, const void *data,
                size_t len, int source)
{
    return write_bytes(volume, NULL, OP_IMPORT, inode, offset, data, len, source);
}

int volume_patch(struct volume *volume, const struct attr *file, const struct file_piece *pieces,
                 size_t count)
{
    AUTO(txn) struct txn txn = { 0 };
    AUTO(mem) struct chunk *chunks = xcalloc(count, sizeof *chunks);
    struct attr now;
    TRY(txn_enter(&txn, volume, NULL, TXN_SMALL));
    for (size_t i = 0; i < count; i++)
        TRY(segments_store(volume->store->segments, pieces[i].data, pieces[i].len, -1, 0,
                           &chunks[i]));
    TRY(txn_lock(&txn, 0));
    TRY(locate_regular(&txn, file->inode, &now));
    if (memcmp(&now.ctime, &file->ctime, sizeof now.ctime) != 0)
        return fail_bare(ESTALE);
    for (size_t i = 0; i < count; i++) {
        punch(&txn, &now, pieces[i].offset, pieces[i].offset + pieces[i].len);
        put_chunk(&txn, now.inode, pieces[i].offset, pieces[i].len, chunks[i]);
        now.filled += pieces[i].len;
    }
    txn_set_attr(&txn, &now);
    txn_name(&txn, now.inode, "");
    txn_commit(&txn, OP_IMPORT, NULL);
    return 0;
}

int volume_allocate(struct volume *volume, const struct actor *actor, uint64_t inode, int mode,
                    uint64_t offset, uint64_t len)
{
    int action = mode & ~FALLOC_FL_KEEP_SIZE;
    if (action && action != FALLOC_FL_PUNCH_HOLE && action != FALLOC_FL_ZERO_RANGE)
        return fail_bare(EOPNOTSUPP);
    TRY(check_range(offset, len));
    /* Segments only grow, so room cannot be set aside. All that can be told is that it is there. */
    bool grows = action != FALLOC_FL_PUNCH_HOLE;
    if (grows)
        TRY(check_quota(volume, inode, offset, len));
    AUTO(txn) struct txn txn = { 0 };
    struct attr file;
    TRY(txn_enter(&txn, volume, actor, grows ? len : 0));
    TRY(txn_lock(&txn, 0));
    TRY(locate_regular(&txn, inode, &file));
    uint64_t size = mode & FALLOC_FL_KEEP_SIZE ? file.size : MAX(file.size, offset + len);
    if (action)
        punch(&txn, &file, offset, offset + len);
    if (action || size != file.size)
        file.mtime = txn.now;
    file.size = size;
    file.ctime = txn.now;
    txn_set_attr(&txn, &file);
    txn_commit(&txn, OP_WRITE, &file);
    return 0;
}

static struct timespec given_time(const struct txn *txn, struct timespec time)
{
    return time.tv_nsec == UTIME_NOW ? txn->now : time;
}

int volume_setattr(struct volume *volume, const struct actor *actor, uint64_t inode, unsigned which,
                   struct attr *attr)
{
    AUTO(txn) struct txn txn = { 0 };
    struct attr file;
    if (which & SET_SIZE)
        TRY(check_range(attr->size, 0));
    TRY(txn_begin(&txn, volume, actor, 0));
    TRY(which & SET_SIZE ? locate_regular(&txn, inode, &file) : txn_locate(&txn, inode, &file));
    if (which & SET_SIZE) {
        punch(&txn, &file, attr->size, file.size);
        if (!file.filled)
            txn_clear(&txn, inode, KIND_ORIGIN);
        file.size = attr->size;
        file.mtime = txn.now;
    }
    if (which & SET_MODE)
        file.mode = (file.mode & S_IFMT) | (attr->mode & ~S_IFMT);
    if (which & SET_UID)
        file.uid = attr->uid;
    if (which & SET_GID)
        file.gid = attr->gid;
    if (which & SET_ATIME)
        file.atime = given_time(&txn, attr->atime);
    if (which & SET_MTIME)
        file.mtime = given_time(&txn, attr->mtime);
    file.ctime = txn.now;
    txn_set_attr(&txn, &file);
    txn_commit(&txn, which & SET_SIZE ? OP_WRITE : OP_ATTR, &file);
    *attr = file;
    return 0;
}
