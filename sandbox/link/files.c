#include "sandbox/link/files.h"

#include <endian.h>
#include <limits.h>
#include <xxhash.h>

#include "util/error.h"
#include "util/io.h"
#include "util/text.h"
#include "util/thread.h"

enum {
    FRAME_MAX = FILE_PIECE + 64,
    TEXT_SHOWN = 200,
};

void file_stream_drop(struct file_stream *stream)
{
    buf_drop(&stream->inbox.bytes);
    buf_drop(&stream->frame);
    buf_drop(&stream->queued);
}

void file_head_drop(struct file_head *head)
{
    free(head->path);
    free(head->target);
}

static void queue_frame(struct file_stream *stream)
{
    if (!stream->frame.len)
        return;
    buf_add(&stream->queued, &(uint32_t){ htole32(stream->frame.len) }, sizeof(uint32_t));
    buf_add(&stream->queued, stream->frame.data, stream->frame.len);
    buf_resize(&stream->frame, 0);
}

int files_flush(struct file_stream *stream)
{
    queue_frame(stream);
    if (!stream->error && stream->queued.len)
        stream->error = socket_send(stream->fd, stream->queued.data, stream->queued.len, NULL, 0);
    buf_resize(&stream->queued, 0);
    return stream->error ? fail_bare(stream->error) : 0;
}

struct buf *files_put(struct file_stream *stream, enum file_frame kind)
{
    queue_frame(stream);
    if (stream->queued.len >= FILE_PIECE / 2)
        files_flush(stream);
    wire_put(&stream->frame, kind);
    return &stream->frame;
}

void files_put_head(struct file_stream *stream, const struct file_head *head)
{
    struct buf *out = files_put(stream, FILES_FILE);
    wire_put_text(out, head->path);
    wire_put(out, head->mode);
    wire_put_signed(out, head->mtime.tv_sec);
    wire_put(out, head->mtime.tv_nsec);
    wire_put(out, head->size);
    wire_put(out, head->version);
    wire_put_text(out, head->target);
}

void files_put_data(struct file_stream *stream, uint64_t offset, const void *data, size_t len)
{
    struct buf *out = files_put(stream, FILES_DATA);
    wire_put(out, offset);
    wire_put_bytes(out, data, len);
}

void files_put_fact(struct file_stream *stream, enum file_frame kind, const char *path,
                    uint64_t number)
{
    struct buf *out = files_put(stream, kind);
    wire_put_text(out, path);
    wire_put(out, number);
}

int file_read_pieces(int fd, uint64_t size, file_piece_fn *take, void *context)
{
    AUTO(mem) char *piece = xmalloc(MIN(size, FILE_PIECE) + 1);
    for (uint64_t at = 0; at < size;) {
        off_t data = size - at > FILE_PIECE ? lseek(fd, (off_t)at, SEEK_DATA) : (off_t)at;
        if (data < 0)
            return errno == ENXIO ? 0 : fail_bare(errno);
        at = MIN((uint64_t)data, size);
        ssize_t len = io_pread(fd, piece, MIN(size - at, FILE_PIECE), (off_t)at);
        if (len <= 0)
            return (int)len;
        TRY(take(context, at, piece, len));
        at += len;
    }
    return 0;
}

static int put_piece(void *context, uint64_t offset, const char *data, size_t len)
{
    struct file_stream *stream = context;
    files_put_data(stream, offset, data, len);
    return stream->error;
}

int files_put_file(struct file_stream *stream, int root, const char *path, uint64_t stamp,
                   uint64_t version)
{
    AUTO(buf) struct buf target = { 0 };
    struct stat st;
    int r = io_stat(root, path, &st, 0, &target);
    if (r < 0 && r != -ENOENT && r != -ENOTDIR && r != -ELOOP)
        return r;
    if ((r < 0 ? 0 : file_stamp_of(&st)) != stamp)
        return 0;
    struct file_head head = { (char *)path, .version = version };
    if (stamp)
        head = (struct file_head){ head.path,  st.st_mode, st.st_mtim,
                                   st.st_size, version,    target.data };
    AUTO(fd) int fd = -1;
    if (S_ISREG(head.mode) && (fd = io_open(root, path, O_RDONLY | O_NONBLOCK, 0)) < 0)
        return fd == -ENOENT ? 0 : fd;
    files_put_head(stream, &head);
    if (fd < 0)
        return 1;
    r = file_read_pieces(fd, head.size, put_piece, stream);
    bool is_whole = r >= 0 && fstat(fd, &st) == 0 && file_stamp_of(&st) == stamp;
    wire_put(files_put(stream, FILES_TAIL), is_whole);
    return r < 0 ? r : is_whole;
}

/* For a message. The caller owns the result. */
static char *shorten(const char *text)
{
    AUTO(mem) char *cut = xformat("%.*s", TEXT_SHOWN, text);
    return text_safe(cut);
}

int files_get(struct file_stream *stream, struct wire *fields)
{
    TRY(files_flush(stream));
    int r = frame_receive(stream->fd, &stream->inbox, FRAME_MAX, fields);
    if (r < 0)
        return stream->error =
                   r == -EMSGSIZE ? fail(EPROTO, "it sent a piece of a file that is too long") : r;
    uint64_t kind = wire_get(fields);
    if (kind == FILES_FAILED) {
        AUTO(mem) char *cause = shorten(wire_get_text(fields));
        return stream->error = fail(EREMOTEIO, "%s", cause);
    }
    return kind >= FILES_KINDS ? fail(EPROTO, "it sent a message of an unknown kind") : (int)kind;
}

static int check_path(const char *path)
{
    bool is_sound = strlen(path) < PATH_MAX;
    for (const char *part = path; is_sound; part++) {
        size_t len = strcspn(part, "/");
        is_sound = len > 2 || len > strspn(part, ".");
        part += len;
        if (!*part)
            break;
    }
    if (is_sound)
        return 0;
    AUTO(mem) char *shown = shorten(path);
    return fail(EPROTO, "it sent the path '%s', which names no file inside the workspace", shown);
}

int files_get_head(struct wire *fields, struct file_head *out)
{
    out->path = xstrdup(wire_get_text(fields));
    out->mode = wire_get(fields);
    out->mtime.tv_sec = wire_get_signed(fields);
    out->mtime.tv_nsec = (long)(wire_get(fields) % SECOND);
    out->size = wire_get(fields);
    out->version = wire_get(fields);
    out->target = xstrdup(wire_get_text(fields));
    bool is_known = !out->mode || S_ISREG(out->mode) || S_ISDIR(out->mode) || S_ISLNK(out->mode);
    if (fields->bad || !is_known || out->size > INT64_MAX)
        return fail(EPROTO, "it sent a file of an impossible kind or size");
    return check_path(out->path);
}

int files_get_fact(struct wire *fields, const char **path, uint64_t *number)
{
    *path = wire_get_text(fields);
    *number = wire_get(fields);
    return fields->bad ? fail(EPROTO, "it sent a message that is cut short") : check_path(*path);
}

int files_get_contents(struct file_stream *stream, uint64_t size, file_piece_fn *take,
                       void *context)
{
    int taken = 0;
    for (uint64_t next = 0;;) {
        struct wire fields;
        size_t len;
        int kind = files_get(stream, &fields);
        if (kind < 0)
            return stream->error = kind;
        if (kind == FILES_TAIL)
            return taken < 0 ? fail_bare(taken) : wire_get(&fields) != 0;
        uint64_t offset = wire_get(&fields);
        const char *data = wire_get_bytes(&fields, &len);
        if (kind != FILES_DATA || !len || offset < next || offset > size || len > size - offset)
            return stream->error = fail(EPROTO, "it sent bytes that lie outside their file");
        next = offset + len;
        taken = take && taken >= 0 ? take(context, offset, data, len) : taken;
    }
}

mode_t file_permissions(uint32_t mode)
{
    return (mode & 0777) | (S_ISDIR(mode) ? S_IRWXU : 0);
}

uint64_t file_stamp(uint32_t mode, uint64_t size, struct timespec mtime, struct timespec ctime)
{
    if (!S_ISREG(mode) && !S_ISDIR(mode) && !S_ISLNK(mode))
        return 0;
    uint64_t facts[] = { (mode & S_IFMT) | file_permissions(mode),
                         size,
                         mtime.tv_sec,
                         mtime.tv_nsec,
                         ctime.tv_sec,
                         ctime.tv_nsec };
    return XXH3_64bits(facts, S_ISDIR(mode) ? sizeof *facts : sizeof facts) | 2;
}

uint64_t file_stamp_of(const struct stat *st)
{
    return file_stamp(st->st_mode, st->st_size, st->st_mtim, st->st_ctim);
}

size_t version_bucket(const char *path)
{
    return XXH3_64bits(path, strlen(path)) % VERSION_BUCKETS;
}

void version_sums_add(uint64_t *sums, const char *path, uint64_t version)
{
    sums[version_bucket(path)] += XXH3_64bits_withSeed(path, strlen(path), version);
}
