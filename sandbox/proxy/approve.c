/* Whoever connects to a request's socket is sent the request, and may reply with one byte. The
 * proxy repeats that byte if it has taken it as the answer. */
#include "sandbox/proxy/approve.h"

#include <sys/socket.h>

#include "sandbox/proxy/stream.h"
#include "util/error.h"
#include "util/io.h"
#include "util/text.h"
#include "util/thread.h"
#include "util/wire.h"

enum {
    ID_BYTES = 3,
    RECORD_LIMIT = 1 << 20,
    PATIENCE_S = 5,
    STALE_S = 60,
};

static bool is_id(const char *text)
{
    return strlen(text) == 2 * ID_BYTES && !text[strspn(text, "0123456789abcdef")];
}

static int limit_waits(int fd)
{
    struct timeval limit = { .tv_sec = PATIENCE_S };
    if (setsockopt(fd, SOL_SOCKET, SO_RCVTIMEO, &limit, sizeof limit) < 0 ||
        setsockopt(fd, SOL_SOCKET, SO_SNDTIMEO, &limit, sizeof limit) < 0)
        return fail_bare(errno);
    return 0;
}

DEFINE_LIST_DROP(approval_list, request, free(request->storage))

static int send_request(int fd, const struct approval *request)
{
    AUTO(buf) struct buf record = { 0 };
    wire_put_text(&record, request->workspace);
    wire_put_text(&record, request->method);
    wire_put_text(&record, request->host);
    wire_put_text(&record, request->path);
    wire_put_signed(&record, request->since);
    wire_put_signed(&record, request->expiry);
    uint32_t len = record.len;
    TRY(io_write(fd, &len, sizeof len));
    return io_write(fd, record.data, record.len);
}

/* Returns the connection, on which an answer can follow. */
static int fetch_request(int dir, const char *id, struct approval *out)
{
    AUTO(fd) int fd = io_connect(dir, id);
    TRY(fd);
    TRY(limit_waits(fd));
    uint32_t len;
    if (io_read(fd, &len, sizeof len) != sizeof len || len > RECORD_LIMIT)
        return fail_bare(ENOENT);
    char *record = out->storage = xmalloc(len + 1);
    if (io_read(fd, record, len) != len)
        return fail_bare(ENOENT);
    struct wire in = wire_from(record, len);
    memcpy(out->id, id, 2 * ID_BYTES);
    out->workspace = wire_get_text(&in);
    out->method = wire_get_text(&in);
    out->host = wire_get_text(&in);
    out->path = wire_get_text(&in);
    out->since = wire_get_signed(&in);
    out->expiry = wire_get_signed(&in);
    return in.bad ? fail_bare(ENOENT) : fd_take(&fd);
}

/* A proxy that was killed leaves its sockets. A new one also refuses, between bind and listen. */
static void remove_if_stale(int dir, const char *id)
{
    struct stat st;
    if (fstatat(dir, id, &st, AT_SYMLINK_NOFOLLOW) == 0 && S_ISSOCK(st.st_mode) &&
        st.st_mtime < clock_wall() / SECOND - STALE_S)
        unlinkat(dir, id, 0);
}

static int by_age(const void *left, const void *right)
{
    const struct approval *a = left, *b = right;
    return (a->since > b->since) - (a->since < b->since);
}

int approve_list(int dir, struct approval_list *out)
{
    AUTO(strings) struct strings names = { 0 };
    int r = io_list(dir, ".", &names);
    if (r < 0)
        return fail_cause(r, "cannot list the requests that wait");
    VEC_EACH (name, &names) {
        if (!is_id(*name))
            continue;
        struct approval request = { 0 };
        AUTO(fd) int fd = fetch_request(dir, *name, &request);
        if (fd >= 0) {
            VEC_PUSH(out, request);
            continue;
        }
        free(request.storage);
        if (fd == -ECONNREFUSED)
            remove_if_stale(dir, *name);
        else if (fd != -ENOENT)
            return fail_cause(fd, "cannot read request %s", *name);
    }
    VEC_SORT(out, by_age);
    return 0;
}

int approve_answer(int dir, const char *id, bool allow)
{
    struct approval request = { 0 };
    AUTO(fd) int fd = is_id(id) ? fetch_request(dir, id, &request) : fail_bare(ENOENT);
    free(request.storage);
    char answer = allow ? 'y' : 'n';
    if (fd >= 0 && send(fd, &answer, 1, MSG_NOSIGNAL) == 1 && io_read(fd, &answer, 1) == 1)
        return 0;
    AUTO(mem) char *shown = text_safe(id);
    if (fd < 0 && fd != -ENOENT && fd != -ECONNREFUSED)
        return fail_cause(fd, "cannot answer request %s", shown);
    return fail(ENOENT, "no request '%s' waits for an answer; see 'wsfs approve'", shown);
}

static int listen_under_new_id(int dir, struct buf *id)
{
    int fd = fail_bare(EADDRINUSE);
    for (int tries = 0; tries < 16 && fd == -EADDRINUSE; tries++) {
        char digits[2 * ID_BYTES + 1];
        TRY(io_random_hex(digits, sizeof digits));
        buf_resize(id, 0);
        buf_puts(id, digits);
        fd = io_listen(dir, id->data);
    }
    return fd;
}

/* 1 or 0 for an answer; -EAGAIN if the peer only looked. */
static int receive_answer(int listener, const struct approval *request)
{
    AUTO(fd) int fd = accept4(listener, NULL, NULL, SOCK_CLOEXEC);
    if (fd < 0)
        return errno == ECONNABORTED || errno == EINTR ? fail_bare(EAGAIN) : fail_bare(errno);
    struct ucred peer;
    socklen_t size = sizeof peer;
    char answer;
    if (getsockopt(fd, SOL_SOCKET, SO_PEERCRED, &peer, &size) < 0 || peer.uid != geteuid() ||
        limit_waits(fd) < 0 || send_request(fd, request) < 0 || io_read(fd, &answer, 1) != 1 ||
        io_write(fd, &answer, 1) < 0)
        return fail_bare(EAGAIN);
    return answer == 'y';
}

int approve_await(int dir, const struct approval *request, const struct stream *client,
                  void (*shown)(void *), void *context)
{
    AUTO(buf) struct buf id = { 0 };
    AUTO(fd) int listener = listen_under_new_id(dir, &id);
    TRY(listener);
    int64_t deadline = clock_steady() + (request->expiry - clock_wall());
    shown(context);
    int r = fail_bare(EAGAIN);
    while (r == -EAGAIN) {
        struct pollfd gone = { client->fd, POLLRDHUP, 0 };
        r = stream_wait(client->stop, gone, (struct pollfd){ listener, POLLIN, 0 }, deadline);
        if (r == 0)
            r = poll(&gone, 1, 0) ? fail_bare(ECANCELED) : receive_answer(listener, request);
    }
    unlinkat(dir, buf_text(&id), 0);
    return r;
}
