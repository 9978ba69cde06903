#include "client/call.h"
#include "util/io.h"

int view_open(struct client *client, const char *spec, struct view **out)
{
    if (!strchr(spec, '@'))
        TRY(workspace_flush(client, spec));
    return ask_open(client, spec, out);
}

void view_free(struct view *view)
{
    if (!view)
        return;
    KEEP_ERROR; /* if the daemon has gone, so has the view */
    ask_release(view);
    view->client->views--;
    free(view);
}

struct client *view_client(const struct view *view)
{
    return view->client;
}

uint64_t view_moment(const struct view *view)
{
    return view->moment;
}

int view_take_back(struct view *view, struct numbers *rows, struct view **out)
{
    AUTO(buf) struct buf packed = { 0 };
    code_numbers((struct codec){ .out = &packed }, rows);
    return ask_take_back(view, &packed, out);
}

static int read_piece(struct view *view, uint64_t inode, uint64_t offset, uint64_t len,
                      struct wire *piece)
{
    TRY(ask_read(view, inode, offset, MIN(len, READ_MAX), piece));
    piece->bad |= piece->left > len;
    return call_check(piece);
}

ssize_t view_pread(struct view *view, uint64_t inode, uint64_t offset, void *data, size_t len)
{
    size_t done = 0;
    for (struct wire piece = { .left = READ_MAX }; done < len && piece.left == READ_MAX;
         done += piece.left) {
        TRY(read_piece(view, inode, offset + done, len - done, &piece));
        memcpy((char *)data + done, piece.at, piece.left);
    }
    return (ssize_t)done;
}

int view_read(struct view *view, const char *path, size_t limit, struct buf *out)
{
    struct wire reply;
    struct attr attr;
    TRY(ask_read_path(view, path, limit, &reply));
    attr_get(&reply, &attr);
    reply.bad |= reply.left > attr.size || attr.size > limit;
    TRY(call_check(&reply));
    size_t rest = attr.size - reply.left;
    buf_add(out, reply.at, reply.left);
    ssize_t n = view_pread(view, attr.inode, attr.size - rest, buf_reserve(out, rest), rest);
    buf_resize(out, out->len + MAX(n, 0));
    return n < 0 ? (int)n : 0;
}

int view_seek(struct view *view, const struct attr *attr, uint64_t offset, uint64_t *start,
              uint64_t *end)
{
    *start = offset;
    *end = attr->size;
    return attr->filled == attr->size || !S_ISREG(attr->mode)
               ? 0
               : ask_seek(view, attr->inode, offset, start, end);
}

int view_export(struct view *view, const struct attr *attr, int fd)
{
    uint64_t written = 0;
    for (uint64_t at = 0, end; at < attr->size;) {
        TRY(view_seek(view, attr, at, &at, &end));
        for (struct wire piece; at < end; written = at += piece.left) {
            TRY(read_piece(view, attr->inode, at, end - at, &piece));
            if (!piece.left)
                return fail(EIO, "the file is shorter than its size says; see 'wsfs fsck'");
            TRY(io_pwrite(fd, piece.at, piece.left, (off_t)at));
        }
    }
    return written < attr->size && ftruncate(fd, (off_t)attr->size) < 0 ? fail_bare(errno) : 0;
}

int view_same_contents(struct view *a, uint64_t a_inode, struct view *b, uint64_t b_inode)
{
    uint64_t same;
    TRY(ask_same(a, a_inode, b, b_inode, &same));
    return same != 0;
}

/* A large file goes in pieces; the first replaces what was there. */
int view_put(struct view *view, const char *path, uint32_t mode, const void *data, size_t len)
{
    size_t done = 0;
    do {
        struct buf piece = { len ? (char *)data + done : NULL, MIN(len - done, READ_MAX) };
        TRY(ask_put(view, path, mode, done, &piece));
        done += piece.len;
    } while (done < len);
    return 0;
}

int view_set_note(struct view *view, const char *name, const struct buf *value)
{
    return ask_set_note(view, name, value != NULL, value ? value : &(struct buf){ 0 });
}
