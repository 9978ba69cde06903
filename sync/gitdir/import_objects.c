/* The two ways into a quarantine that do not go through git: from a workspace, and from memory. */
#define ZLIB_CONST
#include <zlib.h>

#include "sync/git/quarantine.h"
#include "util/error.h"
#include "util/io.h"
#include "util/text.h"

enum {
    PIECE = 1 << 16
};

static int create(const char *path)
{
    int fd = open(path, O_WRONLY | O_CREAT | O_TRUNC | O_CLOEXEC, 0600);
    return fd < 0 ? fail_cause(errno, "cannot write %s", path) : fd;
}

/* Gives a finished file its place as the loose object `id`. */
static int settle(const struct quarantine *q, const char *path, int *fd, const struct oid *id)
{
    AUTO(mem) char *dir = xformat("%s/%.2s", q->path, id->hex);
    AUTO(mem) char *place = path_join(dir, id->hex + 2);
    if (close(fd_take(fd)) < 0 || (mkdir(dir, 0700) < 0 && errno != EEXIST) ||
        rename(path, place) < 0)
        return fail_cause(errno, "cannot write %s", place);
    return 0;
}

static void inflater_drop(z_stream *stream)
{
    inflateEnd(stream);
}

static void deflater_drop(z_stream *stream)
{
    deflateEnd(stream);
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
    AUTO(mem) char *path = path_join(q->path, "incoming");
    AUTO(fd) int fd = create(path);
    TRY(fd);
    AUTO(oid_hash) struct oid_hash hash = oid_hash_start(q->id_len);
    AUTO(inflater) z_stream stream = { 0 };
    int state = inflateInit(&stream);
    for (uint64_t at = 0; at < attr->size && state == Z_OK;) {
        char piece[PIECE];
        ssize_t len = view_pread(view, attr->inode, at, piece, sizeof piece);
        if (len <= 0)
            return len < 0 ? (int)len : -EBADMSG;
        at += len;
        state = hash_piece(&stream, piece, len, &hash);
        int r = io_write(fd, piece, len);
        if (r < 0)
            return fail_cause(r, "cannot write %s", path);
    }
    struct oid found = oid_hash_end(&hash);
    if (state != Z_STREAM_END || stream.total_in != attr->size || !oid_equal(&found, id))
        return -EBADMSG;
    return settle(q, path, &fd, id);
}

/* The workspace's .idx is what says which id an object has, so git makes a new one. */
static int import_pack(struct quarantine *q, struct view *view, const struct attr *attr)
{
    AUTO(mem) char *path = xformat("%s/pack/pack-%ju.pack", q->path, (uintmax_t)attr->inode);
    AUTO(fd) int fd = create(path);
    TRY(fd);
    TRY(view_export(view, attr, fd));
    if (close(fd_take(&fd)) < 0)
        return fail_cause(errno, "cannot write %s", path);
    int r = quarantine_git(q, ARGV("-c", "core.fsync=none", "index-pack", path), NULL, NULL);
    return r == -EIO ? -EBADMSG : r;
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
        else if (oid_parse(hex, &id) == q->id_len && text_equal(hex, id.hex))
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

static int deflate_to(int fd, z_stream *stream, const void *data, size_t len, int flush)
{
    stream->next_in = data;
    stream->avail_in = len;
    do {
        uint8_t packed[PIECE];
        stream->next_out = packed;
        stream->avail_out = sizeof packed;
        if (deflate(stream, flush) == Z_STREAM_ERROR)
            return -EIO;
        TRY(io_write(fd, packed, sizeof packed - stream->avail_out));
    } while (!stream->avail_out);
    return 0;
}

int quarantine_put_blob(struct quarantine *q, const struct buf *bytes, struct oid *out)
{
    if (bytes->len > QUARANTINE_BLOB_MAX)
        return -EFBIG;
    *out = oid_of_blob(q->id_len, bytes);
    AUTO(mem) char *header = xformat("blob %zu", bytes->len);
    AUTO(mem) char *path = path_join(q->path, "incoming");
    AUTO(fd) int fd = create(path);
    TRY(fd);
    AUTO(deflater) z_stream stream = { 0 };
    int r = deflateInit(&stream, Z_BEST_SPEED) == Z_OK ? 0 : -ENOMEM;
    if (r == 0)
        r = deflate_to(fd, &stream, header, strlen(header) + 1, Z_NO_FLUSH);
    if (r == 0)
        r = deflate_to(fd, &stream, buf_text(bytes), bytes->len, Z_FINISH);
    return r < 0 ? fail_cause(r, "cannot write %s", path) : settle(q, path, &fd, out);
}
