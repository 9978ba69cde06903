#include "client/call.h"
#include "util/io.h"
#include "util/text.h"

static int receive_view(struct client *client, struct view **out)
{
    struct wire reply;
    TRY(call_finish(client, &reply));
    struct view view = { client, wire_get(&reply) };
    view.moment = wire_get(&reply);
    TRY(call_check(&reply));
    *out = xmemdup(&view, sizeof view);
    return 0;
}

static int view_by_text(struct client *client, enum request_kind request, const char *text,
                        struct view **out)
{
    wire_put_text(call_begin(client, request), text);
    return receive_view(client, out);
}

static struct buf *about(struct view *view, enum request_kind request)
{
    struct buf *frame = call_begin(view->client, request);
    wire_put(frame, view->handle);
    return frame;
}

static struct buf *about_path(struct view *view, enum request_kind request, const char *path)
{
    struct buf *frame = about(view, request);
    wire_put_text(frame, path);
    return frame;
}

int view_open(struct client *client, const char *spec, struct view **out)
{
    if (!strchr(spec, '@'))
        TRY(workspace_flush(client, spec));
    return view_by_text(client, REQUEST_OPEN, spec, out);
}

int view_peek(struct client *client, const char *name, struct view **out)
{
    return view_by_text(client, REQUEST_PEEK, name, out);
}

int view_host(struct client *client, const char *rev, struct view **out)
{
    return view_by_text(client, REQUEST_HOST, rev, out);
}

int view_live(struct client *client, const char *name, struct view **out)
{
    return view_by_text(client, REQUEST_LIVE, name, out);
}

int view_empty(struct client *client, struct view **out)
{
    call_begin(client, REQUEST_EMPTY);
    return receive_view(client, out);
}

int view_catalog(struct client *client, struct view **out)
{
    call_begin(client, REQUEST_CATALOG);
    return receive_view(client, out);
}

int view_copy(struct view *view, struct view **out)
{
    about(view, REQUEST_COPY);
    return receive_view(view->client, out);
}

int view_rewind(struct view *view, uint64_t moment, struct view **out)
{
    wire_put(about(view, REQUEST_REWIND), moment);
    return receive_view(view->client, out);
}

int view_link(struct view *view, const char *name, struct view **out)
{
    about_path(view, REQUEST_LINK, name);
    return receive_view(view->client, out);
}

int view_ancestor(struct view *a, struct view *b, struct view **out)
{
    wire_put(about(a, REQUEST_ANCESTOR), b->handle);
    return receive_view(a->client, out);
}

void view_free(struct view *view)
{
    if (!view)
        return;
    /* If the daemon has gone, so has the view. */
    frame_send(view->client->socket, about(view, REQUEST_RELEASE));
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

int view_stat(struct view *view, const char *path, struct attr *out)
{
    struct wire reply;
    about_path(view, REQUEST_STAT, path);
    TRY(call_finish(view->client, &reply));
    attr_get(&reply, out);
    return call_check(&reply);
}

int view_list(struct view *view, const char *path, struct entries *out)
{
    struct wire reply;
    about_path(view, REQUEST_ENTRIES, path);
    TRY(call_finish(view->client, &reply));
    while (reply.left) {
        struct entry entry = { xstrdup(wire_get_text(&reply)) };
        attr_get(&reply, &entry.attr);
        VEC_PUSH(out, entry);
    }
    return call_check(&reply);
}

/* The rest of the reply is the bytes. */
static int read_piece(struct view *view, uint64_t inode, uint64_t offset, uint64_t len,
                      struct wire *piece)
{
    struct buf *request = about(view, REQUEST_READ);
    wire_put(request, inode);
    wire_put(request, offset);
    wire_put(request, MIN(len, READ_MAX));
    TRY(call_finish(view->client, piece));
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
    wire_put(about_path(view, REQUEST_READ_PATH, path), limit);
    TRY(call_finish(view->client, &reply));
    attr_get(&reply, &attr);
    reply.bad |= reply.left > attr.size || attr.size > limit;
    TRY(call_check(&reply));
    size_t rest = attr.size - reply.left;
    buf_add(out, reply.at, reply.left);
    ssize_t n = view_pread(view, attr.inode, attr.size - rest, buf_reserve(out, rest), rest);
    buf_resize(out, out->len + MAX(n, 0));
    return n < 0 ? (int)n : 0;
}

/* Moves *start to the next data, and sets *end behind it. Both are the size if there is none. */
static int next_data(struct view *view, const struct attr *attr, uint64_t *start, uint64_t *end)
{
    *end = attr->size;
    if (attr->filled == attr->size)
        return 0;
    struct wire reply;
    struct buf *request = about(view, REQUEST_SEEK);
    wire_put(request, attr->inode);
    wire_put(request, *start);
    TRY(call_finish(view->client, &reply));
    *start = wire_get(&reply);
    *end = wire_get(&reply);
    return call_check(&reply);
}

int view_export(struct view *view, const struct attr *attr, int fd)
{
    uint64_t written = 0;
    for (uint64_t at = 0, end; at < attr->size;) {
        TRY(next_data(view, attr, &at, &end));
        for (struct wire piece; at < end; written = at += piece.left) {
            TRY(read_piece(view, attr->inode, at, end - at, &piece));
            if (!piece.left)
                return fail(EIO, "the file is shorter than its size says; see 'wsfs fsck'");
            TRY(io_pwrite(fd, piece.at, piece.left, (off_t)at));
        }
    }
    return written < attr->size && ftruncate(fd, (off_t)attr->size) < 0 ? -errno : 0;
}

int view_changes(struct view *before, struct view *after, unsigned flags, struct changes *out)
{
    struct wire reply;
    struct buf *request = about(before, REQUEST_CHANGES);
    wire_put(request, after->handle);
    wire_put(request, flags);
    TRY(call_finish(before->client, &reply));
    while (reply.left) {
        struct change change = { xstrdup(wire_get_text(&reply)) };
        attr_get(&reply, &change.before);
        attr_get(&reply, &change.after);
        change.unsure = wire_get(&reply);
        VEC_PUSH(out, change);
    }
    return call_check(&reply);
}

int view_same_contents(struct view *a, uint64_t a_inode, struct view *b, uint64_t b_inode)
{
    struct wire reply;
    struct buf *request = about(a, REQUEST_SAME);
    wire_put(request, a_inode);
    wire_put(request, b->handle);
    wire_put(request, b_inode);
    TRY(call_finish(a->client, &reply));
    bool same = wire_get(&reply);
    TRY(call_check(&reply));
    return same;
}

/* A large file goes in pieces; the first replaces what was there. */
int view_put(struct view *view, const char *path, uint32_t mode, const void *data, size_t len)
{
    size_t done = 0;
    do {
        size_t piece = MIN(len - done, READ_MAX);
        struct buf *request = about_path(view, REQUEST_PUT, path);
        wire_put(request, mode);
        wire_put(request, done);
        wire_put_bytes(request, piece ? (const char *)data + done : "", piece);
        TRY(call_finish(view->client, NULL));
        done += piece;
    } while (done < len);
    return 0;
}

int view_put_dir(struct view *view, const char *path)
{
    about_path(view, REQUEST_PUT_DIR, path);
    return call_finish(view->client, NULL);
}

int view_remove(struct view *view, const char *path)
{
    about_path(view, REQUEST_PRUNE, path);
    return call_finish(view->client, NULL);
}

int view_graft(struct view *view, const char *path, struct view *source, const char *source_path)
{
    struct buf *request = about_path(view, REQUEST_GRAFT, path);
    wire_put(request, source->handle);
    wire_put_text(request, source_path);
    return call_finish(view->client, NULL);
}

int view_set_marks(struct view *view, const char *path, uint32_t marks)
{
    wire_put(about_path(view, REQUEST_SET_MARKS, path), marks);
    return call_finish(view->client, NULL);
}

int view_set_mode(struct view *view, const char *path, uint32_t permissions)
{
    wire_put(about_path(view, REQUEST_SET_MODE, path), permissions);
    return call_finish(view->client, NULL);
}

int view_note(struct view *view, const char *name, struct buf *out)
{
    struct wire reply;
    about_path(view, REQUEST_NOTE, name);
    TRY(call_finish(view->client, &reply));
    buf_add(out, reply.at, reply.left);
    return 0;
}

int view_set_note(struct view *view, const char *name, const struct buf *value)
{
    struct buf *request = about_path(view, REQUEST_SET_NOTE, name);
    wire_put(request, value != NULL);
    wire_put_bytes(request, value ? buf_text(value) : "", value ? value->len : 0);
    return call_finish(view->client, NULL);
}

int view_set_link(struct view *view, const char *name, struct view *target)
{
    wire_put(about_path(view, REQUEST_SET_LINK, name), target ? target->handle : 0);
    return call_finish(view->client, NULL);
}

int view_names(struct view *view, const char *prefix, struct strings *out)
{
    struct wire reply;
    about_path(view, REQUEST_NAMES, prefix);
    TRY(call_finish(view->client, &reply));
    wire_get_strings(&reply, out);
    return call_check(&reply);
}
