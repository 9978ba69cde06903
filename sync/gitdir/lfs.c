#include "sync/gitdir/lfs.h"

#include <stdio.h>

#include "sync/git/config.h"
#include "util/error.h"
#include "util/io.h"
#include "util/text.h"

enum {
    POINTER_MAX = 1024, /* by its specification */
    PIECE = 1 << 16,
};

bool lfs_matches(const struct oid *id, const struct buf *bytes)
{
    AUTO(oid_hash) struct oid_hash hash = oid_hash_start(OID_SHA256);
    oid_hash_add(&hash, buf_text(bytes), bytes->len);
    struct oid found = oid_hash_end(&hash);
    return oid_equal(&found, id);
}

bool lfs_parse(const struct buf *blob, struct oid *out)
{
    static const char key[] = "\noid sha256:";
    if (blob->len >= POINTER_MAX || !text_starts(buf_text(blob), "version https://"))
        return false;
    const char *line = strstr(blob->data, key);
    return line && oid_parse(line + strlen(key), out) == OID_SHA256 && oid_set(out) &&
           strstr(line, "\nsize ");
}

int lfs_pointer(struct quarantine *q, const struct oid *blob, struct oid *out)
{
    struct object_info info;
    AUTO(buf) struct buf text = { 0 };
    int r = quarantine_stat(q, blob->hex, &info);
    if (r < 0 || !text_equal(info.type, "blob") || info.size >= POINTER_MAX)
        return r == -ENOENT ? 0 : r;
    TRY(quarantine_read(q, blob, POINTER_MAX, &text));
    return lfs_parse(&text, out);
}

int lfs_pointers(struct quarantine *q, const struct refs *objects, struct refs *out)
{
    VEC_EACH (object, objects) {
        struct oid id;
        int found = lfs_pointer(q, &object->id, &id);
        TRY(found);
        if (found)
            refs_add(out, object->name, &id);
    }
    return 0;
}

char *lfs_name(const struct oid *id)
{
    return xformat("%.2s/%.2s/%s", id->hex, id->hex + 2, id->hex);
}

int lfs_host_path(const struct repo_pair *pair, const struct oid *id, char **out)
{
    AUTO(config) struct config config = { 0 };
    TRY(config_load(pair->repo, &config));
    const char *storage = config_get(&config, "lfs.storage");
    storage = storage && *storage ? storage : "lfs";
    AUTO(mem) char *dir = path_join(*storage == '/' ? "" : pair->repo->common_dir, storage);
    AUTO(mem) char *name = lfs_name(id);
    *out = xformat("%s/objects/%s", dir, name);
    return 0;
}

static int stream_from_host(struct repo_pair *pair, const struct oid *id, piece_fn *take,
                            void *context)
{
    AUTO(mem) char *path = NULL;
    TRY(lfs_host_path(pair, id, &path));
    AUTO(fd) int fd = open(path, O_RDONLY | O_CLOEXEC);
    char piece[PIECE];
    ssize_t len = fd < 0 ? -errno : 0;
    while (fd >= 0 && (len = io_read(fd, piece, sizeof piece)) > 0)
        TRY(take(context, piece, len));
    return len < 0 ? fail_cause((int)len, "cannot read %s", path) : 0;
}

int lfs_stream(struct repo_pair *pair, const struct oid *id, piece_fn *take, void *context)
{
    if (!pair->dir.path)
        return stream_from_host(pair, id, take, context);
    AUTO(mem) char *name = lfs_name(id);
    AUTO(mem) char *path = xformat("%s/" LAYOUT_LFS "/%s", pair->dir.common, name);
    struct attr attr;
    int r = view_stat(pair->dir.view, path, &attr);
    if (r == -ENOENT || (r == 0 && !S_ISREG(attr.mode)))
        return stream_from_host(pair, id, take, context);
    TRY(r);
    AUTO(oid_hash) struct oid_hash hash = oid_hash_start(OID_SHA256);
    for (uint64_t at = 0; at < attr.size;) {
        char piece[PIECE];
        ssize_t len = view_pread(pair->dir.view, attr.inode, at, piece, sizeof piece);
        if (len <= 0)
            return len < 0 ? (int)len : -EIO;
        at += len;
        oid_hash_add(&hash, piece, len);
        TRY(take(context, piece, len));
    }
    struct oid found = oid_hash_end(&hash);
    if (!oid_equal(&found, id))
        return fail(EBADMSG, "the LFS object %s in the workspace is corrupt; add its file again",
                    path);
    return 0;
}

static int write_piece(void *fd, const char *data, size_t len)
{
    return io_write(*(int *)fd, data, len);
}

int lfs_import(struct repo_pair *pair, const struct oid *id)
{
    AUTO(mem) char *path = NULL;
    TRY(lfs_host_path(pair, id, &path));
    AUTO(mem) char *dir = xmemdup(path, path_name(path) - path - 1);
    AUTO(mem) char *temporary = xformat("%s/wsfs-%d", dir, getpid());
    int r = io_make_dirs(AT_FDCWD, dir, 0777);
    AUTO(fd) int fd = r < 0 ? r : open(temporary, O_WRONLY | O_CREAT | O_TRUNC | O_CLOEXEC, 0666);
    if (r == 0)
        r = fd < 0 ? -errno : lfs_stream(pair, id, write_piece, &fd);
    if (r == 0 && (fsync(fd) < 0 || rename(temporary, path) < 0))
        r = -errno;
    if (r == 0)
        return 0;
    unlink(temporary);
    return fail(r, "cannot write %s: %s", path, error_text(r));
}
