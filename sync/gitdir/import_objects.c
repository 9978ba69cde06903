/* A workspace's objects, into a quarantine. */
#define ZLIB_CONST
#include <zlib.h>

#include "sync/gitdir/repo_pair.h"
#include "util/error.h"
#include "util/io.h"
#include "util/text.h"

enum {
    PIECE = 1 << 16
};

static void inflater_drop(z_stream *stream)
{
    inflateEnd(stream);
}

/* Returns zlib's last word on the piece. */
static int hash_piece(z_stream *stream, const void *data, size_t len, struct oid_hash *hash)
{
    uint8_t plain[PIECE];
    int state;
    stream->next_in = data;
    stream->avail_in = len;
    do {
        stream->next_out = plain;
        stream->avail_out = sizeof plain;
        state = inflate(stream, Z_NO_FLUSH);
        oid_hash_add(hash, plain, sizeof plain - stream->avail_out);
    } while (state == Z_OK && !stream->avail_out);
    return state == Z_BUF_ERROR ? Z_OK : state;
}

/* -EBADMSG unless the whole file inflates to what its name says. */
static int import_loose(struct quarantine *q, struct view *view, const struct attr *attr,
                        const struct oid *id)
{
    AUTO(fd) int fd = io_open(q->dir.fd, "incoming", O_WRONLY | O_CREAT | O_TRUNC, 0600);
    struct oid_hash hash = oid_hash_start(q->id_len, NULL, 0);
    AUTO(inflater) z_stream stream = { 0 };
    int state = inflateInit(&stream);
    for (uint64_t at = 0; at < attr->size && state == Z_OK;) {
        char piece[PIECE];
        ssize_t len = view_pread(view, attr->inode, at, piece, sizeof piece);
        if (len <= 0)
            return len < 0 ? (int)len : fail_bare(EBADMSG);
        at += len;
        state = hash_piece(&stream, piece, len, &hash);
        int r = fd < 0 ? fd : io_write(fd, piece, len);
        if (r < 0)
            return fail_cause(r, "cannot write in %s", q->dir.path);
    }
    struct oid found = oid_hash_end(&hash);
    if (state != Z_STREAM_END || stream.total_in != attr->size || !oid_equal(&found, id))
        return fail_bare(EBADMSG);
    if (close(fd_take(&fd)) < 0)
        return fail_cause(errno, "cannot write in %s", q->dir.path);
    return quarantine_place(q, "incoming", id);
}

/* The workspace's .idx is what says which id an object has, so git makes a new one. */
static int import_pack(struct quarantine *q, struct view *view, const struct attr *attr)
{
    AUTO(mem) char *path = xformat("%s/pack/pack-%ju.pack", q->dir.path, (uintmax_t)attr->inode);
    AUTO(fd) int fd = open(path, O_WRONLY | O_CREAT | O_TRUNC | O_CLOEXEC, 0600);
    if (fd < 0)
        return fail_cause(errno, "cannot write %s", path);
    TRY(view_export(view, attr, fd));
    if (close(fd_take(&fd)) < 0)
        return fail_cause(errno, "cannot write %s", path);
    int status = repo_git_status(
        &q->git, &(struct git_call){ ARGV("-c", "core.fsync=none", "index-pack", path) });
    return status > 0 ? fail_bare(EBADMSG) : status;
}

static int import_folder(struct quarantine *q, const struct gitdir *dir, const char *name)
{
    AUTO(mem) char *folder = path_join("objects", name);
    AUTO(entries) struct entries files = { 0 };
    TRY(gitdir_list(dir->view, dir->common, folder, &files));
    VEC_EACH (file, &files) {
        AUTO(mem) char *hex = xformat("%s%s", name, file->name);
        struct oid id;
        int r = 0;
        if (!S_ISREG(file->attr.mode))
            continue;
        if (text_equal(name, "pack") && text_ends(file->name, ".pack"))
            r = import_pack(q, dir->view, &file->attr);
        else if (oid_parse(hex, &id) == 2 * q->id_len && text_equal(hex, id.hex))
            r = import_loose(q, dir->view, &file->attr, &id);
        if (r == -EBADMSG)
            strings_adopt(&q->damaged, xformat("%s/%s/%s", dir->common, folder, file->name));
        else
            TRY(r);
    }
    return 0;
}

int gitdir_import_objects(struct quarantine *q, const struct gitdir *dir)
{
    AUTO(entries) struct entries folders = { 0 };
    TRY(gitdir_list(dir->view, dir->common, "objects", &folders));
    VEC_EACH (folder, &folders)
        if (strlen(folder->name) == 2 || text_equal(folder->name, "pack"))
            TRY(import_folder(q, dir, folder->name));
    return 0;
}
