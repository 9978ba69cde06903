#include "sync/gitdir/lfs.h"

#include <stdio.h>

#include "sync/git/config.h"
#include "util/error.h"
#include "util/io.h"
#include "util/text.h"

enum {

    PIECE = 1 << 16,
};

int lfs_pointer(struct quarantine *q, const struct oid *blob, struct oid *out)
{
    struct object_info info;
    AUTO(buf) struct buf text = { 0 };
    int r = object_stat(&q->objects, blob->hex, &info);
    if (r < 0 || !text_equal(info.type, "blob") || info.size >= LFS_POINTER_MAX)
        return r == -ENOENT ? 0 : r;
    TRY(quarantine_read(q, blob, LFS_POINTER_MAX, &text));
    return lfs_parse(buf_text(&text), text.len, out);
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

int lfs_host_path(struct repo_pair *pair, const struct oid *id, char **out)
{
    if (!pair->lfs) {
        AUTO(config) struct config config = { 0 };
        TRY(config_load(pair->repo, &config));
        pair->lfs = lfs_directory(pair->repo->common_dir, config_get(&config, "lfs.storage"));
    }
    *out = lfs_path(pair->lfs, id);
    return 0;
}

static int stream_from_host(struct repo_pair *pair, const struct oid *id, piece_fn *take,
                            void *context)
{
    AUTO(mem) char *path = NULL;
    TRY(lfs_host_path(pair, id, &path));
    AUTO(fd) int fd = open(path, O_RDONLY | O_CLOEXEC);
    char piece[PIECE];
    ssize_t len = fd < 0 ? fail_bare(errno) : 0;
    while (fd >= 0 && (len = io_read(fd, piece, sizeof piece)) > 0)
        TRY(take(context, piece, len));
    return len < 0 ? fail_cause((int)len, "cannot read %s", path) : 0;
}

struct checked_stream {
    struct oid_hash hash;
    piece_fn *take;
    void *context;
};

static int check_piece(void *context, const char *data, size_t len)
{
    struct checked_stream *stream = context;
    oid_hash_add(&stream->hash, data, len);
    return stream->take(stream->context, data, len);
}

int lfs_stream(struct repo_pair *pair, const struct oid *id, piece_fn *take, void *context)
{
    AUTO(mem) char *dir = lfs_directory(pair->dir.common ?: "", NULL);
    AUTO(mem) char *path = lfs_path(dir, id);
    struct attr attr = { 0 };
    TRY(pair->dir.path ? view_probe(pair->now, path, &attr) : 0);
    if (!S_ISREG(attr.mode))
        return stream_from_host(pair, id, take, context);
    struct checked_stream stream = { oid_hash_start(OID_SHA256, NULL, 0), take, context };
    TRY(view_stream(pair->now, &attr, check_piece, &stream));
    struct oid found = oid_hash_end(&stream.hash);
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
    AUTO(mem) char *dir = path_parent(path);
    AUTO(mem) char *temporary = xformat("%s/wsfs-%d", dir, getpid());
    int r = io_make_dirs(AT_FDCWD, dir, 0777);
    AUTO(fd) int fd = r < 0 ? r : open(temporary, O_WRONLY | O_CREAT | O_TRUNC | O_CLOEXEC, 0666);
    if (r == 0)
        r = fd < 0 ? fail_bare(errno) : lfs_stream(pair, id, write_piece, &fd);
    if (r == 0 && (fsync(fd) < 0 || rename(temporary, path) < 0))
        r = fail_bare(errno);
    if (r == 0)
        return 0;
    unlink(temporary);
    return fail(r, "cannot write %s: %s", path, error_text(r));
}
