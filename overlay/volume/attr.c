#include "overlay/volume/attr.h"

/* Times are often equal, so the later two are written as differences from the first. */
static uint8_t *pack_time(uint8_t *at, struct timespec time, struct timespec from)
{
    at = wire_pack(at, wire_zigzag((int64_t)((uint64_t)time.tv_sec - (uint64_t)from.tv_sec)));
    return wire_pack(at, wire_zigzag(time.tv_nsec - from.tv_nsec));
}

static struct timespec unpack_time(struct wire *in, struct timespec from)
{
    from.tv_sec = (time_t)((uint64_t)from.tv_sec + (uint64_t)wire_get_signed(in));
    from.tv_nsec = (long)((uint64_t)from.tv_nsec + (uint64_t)wire_get_signed(in));
    return from;
}

size_t attr_pack(const struct attr *attr, uint8_t out[ATTR_PACKED_MAX])
{
    const uint64_t fields[] = { attr->mode,   attr->uid,  attr->gid,
                                attr->links,  attr->rdev, attr->marks,
                                attr->number, attr->size, attr->size - attr->filled };
    uint8_t *at = out;
    for (size_t i = 0; i < COUNT(fields); i++)
        at = wire_pack(at, fields[i]);
    at = pack_time(at, attr->mtime, (struct timespec){ 0 });
    at = pack_time(at, attr->ctime, attr->mtime);
    return pack_time(at, attr->atime, attr->mtime) - out;
}

void attr_unpack(struct wire *in, uint64_t inode, struct attr *out)
{
    out->inode = inode;
    out->mode = wire_get(in);
    out->uid = wire_get(in);
    out->gid = wire_get(in);
    out->links = wire_get(in);
    out->rdev = wire_get(in);
    out->marks = wire_get(in);
    out->number = wire_get(in);
    out->size = wire_get(in);
    out->filled = out->size - wire_get(in);
    out->mtime = unpack_time(in, (struct timespec){ 0 });
    out->ctime = unpack_time(in, out->mtime);
    out->atime = unpack_time(in, out->mtime);
}

void attr_put(struct buf *out, const struct attr *attr)
{
    uint8_t packed[ATTR_PACKED_MAX];
    wire_put(out, attr->inode);
    if (attr->inode)
        buf_add(out, packed, attr_pack(attr, packed));
}

void attr_get(struct wire *in, struct attr *out)
{
    *out = (struct attr){ .inode = wire_get(in) };
    if (out->inode)
        attr_unpack(in, out->inode, out);
}

void attr_from_stat(const struct stat *st, struct attr *out)
{
    *out = (struct attr){
        .number = st->st_ino,
        .size = st->st_size,
        .atime = st->st_atim,
        .mtime = st->st_mtim,
        .ctime = st->st_ctim,
        .mode = st->st_mode,
        .uid = st->st_uid,
        .gid = st->st_gid,
        .links = st->st_nlink,
        .rdev = st->st_rdev,
    };
}

void attr_to_stat(const struct attr *attr, struct stat *out)
{
    *out = (struct stat){
        .st_ino = attr->number,
        .st_size = (off_t)attr->size,
        .st_blocks = (blkcnt_t)((attr->filled + 4095) / 4096 * 8),
        .st_atim = attr->atime,
        .st_mtim = attr->mtime,
        .st_ctim = attr->ctime,
        .st_mode = attr->mode,
        .st_uid = attr->uid,
        .st_gid = attr->gid,
        .st_nlink = attr->links,
        .st_rdev = attr->rdev,
    };
}
