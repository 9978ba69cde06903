#include "sandbox/proxy/stream.h"

#include <netinet/in.h>
#include <netinet/tcp.h>
#include <openssl/err.h>
#include <openssl/ssl.h>

#include "util/error.h"
#include "util/thread.h"

enum {
    ACCEPT_PAUSE_MS = 50,
};

static const struct pollfd nothing = { -1, 0, 0 };

int socket_listen(uint16_t port)
{
    struct sockaddr_in address = { AF_INET, htons(port), { htonl(INADDR_LOOPBACK) } };
    AUTO(fd) int fd = socket(AF_INET, SOCK_STREAM | SOCK_CLOEXEC | SOCK_NONBLOCK, 0);
    if (fd < 0 || setsockopt(fd, SOL_SOCKET, SO_REUSEADDR, &(int){ port != 0 }, sizeof(int)) < 0 ||
        bind(fd, (struct sockaddr *)&address, sizeof address) < 0 || listen(fd, SOMAXCONN) < 0)
        return fail_bare(errno);
    /* Or its ended connections would keep the port from the next listener for a minute. */
    setsockopt(fd, SOL_SOCKET, SO_REUSEADDR, &(int){ 1 }, sizeof(int));
    return fd_take(&fd);
}

int socket_port(int fd)
{
    struct sockaddr_in address = { 0 };
    if (getsockname(fd, (struct sockaddr *)&address, &(socklen_t){ sizeof address }) < 0)
        return fail_cause(errno, "cannot find a socket's port");
    return ntohs(address.sin_port);
}

uint16_t socket_peer_port(int fd)
{
    struct sockaddr_in6 address = { 0 }; /* both families have their port in one place */
    getpeername(fd, (struct sockaddr *)&address, &(socklen_t){ sizeof address });
    return ntohs(address.sin6_port);
}

int socket_accept(int listener)
{
    int fd = accept4(listener, NULL, NULL, SOCK_CLOEXEC | SOCK_NONBLOCK);
    int r = fd < 0 ? fail_bare(errno) : fd;
    if (r >= 0)
        setsockopt(fd, IPPROTO_TCP, TCP_NODELAY, &(int){ 1 }, sizeof(int));
    else if (r != -EAGAIN && r != -ECONNABORTED)
        poll(NULL, 0, ACCEPT_PAUSE_MS);
    return r;
}

/* -EAGAIN, with what to wait for; 0 at the end of the stream; or -ECONNRESET. */
static int tls_outcome(SSL *tls, int result, short *needs)
{
    int error = SSL_get_error(tls, result);
    if (error != SSL_ERROR_WANT_READ && error != SSL_ERROR_WANT_WRITE)
        return error == SSL_ERROR_ZERO_RETURN ? 0 : fail_bare(ECONNRESET);
    *needs = error == SSL_ERROR_WANT_READ ? POLLIN : POLLOUT;
    return fail_bare(EAGAIN);
}

static ssize_t read_some(struct stream *stream, char *to, size_t room)
{
    stream->read_needs = POLLIN;
    if (!stream->tls) {
        ssize_t n = TEMP_FAILURE_RETRY(recv(stream->fd, to, room, 0));
        return n < 0 ? fail_bare(errno) : n;
    }
    ERR_clear_error();
    /* Each call gives one record. A failure after the first shows again at the next attempt. */
    size_t total = 0;
    int n;
    do {
        n = SSL_read(stream->tls, to + total, (int)(room - total));
        total += MAX(n, 0);
    } while (n > 0 && total < room && SSL_has_pending(stream->tls));
    return total ? (ssize_t)total : tls_outcome(stream->tls, n, &stream->read_needs);
}

static ssize_t write_some(struct stream *stream, const char *data, size_t len)
{
    stream->write_needs = POLLOUT;
    if (!stream->tls) {
        ssize_t n = TEMP_FAILURE_RETRY(send(stream->fd, data, len, MSG_NOSIGNAL));
        return n < 0 ? fail_bare(errno) : n;
    }
    ERR_clear_error();
    int n = SSL_write(stream->tls, data, (int)len);
    return n > 0 ? n : tls_outcome(stream->tls, n, &stream->write_needs) ?: fail_bare(EPIPE);
}

int stream_fill(struct stream *stream)
{
    if (stream->ended)
        return 0;
    ssize_t n = read_some(stream, buf_reserve(&stream->in, STREAM_PIECE), STREAM_PIECE);
    buf_resize(&stream->in, stream->in.len + MAX(n, 0));
    if (n == -EAGAIN)
        return 0;
    stream->ended = n <= 0;
    return n < 0 ? (int)n : 1;
}

int stream_flush(struct stream *stream)
{
    size_t before = stream->sent;
    while (stream->sent < stream->out.len) {
        ssize_t n =
            write_some(stream, stream->out.data + stream->sent, stream->out.len - stream->sent);
        if (n < 0)
            return n == -EAGAIN ? stream->sent > before : (int)n;
        stream->sent += n;
    }
    bool moved = stream->sent > before;
    stream->sent = 0;
    buf_resize(&stream->out, 0);
    return moved;
}

struct pollfd stream_needs(const struct stream *stream, bool reading)
{
    short events = (short)((reading && !stream->ended ? stream->read_needs : 0) |
                           (stream->out.len ? stream->write_needs : 0));
    return events ? (struct pollfd){ stream->fd, events, 0 } : nothing;
}

int stream_wait(int stop, struct pollfd one, struct pollfd other, int64_t deadline)
{
    for (;;) {
        struct pollfd fds[] = { { stop, POLLIN, 0 }, one, other };
        int64_t left = deadline - clock_steady();
        if (left <= 0)
            return fail_bare(ETIMEDOUT);
        int ready = poll(fds, COUNT(fds), (int)MIN(left / MILLISECOND + 1, INT32_MAX));
        if (ready < 0 && errno != EINTR)
            return fail_bare(errno);
        if (ready > 0)
            return fds[0].revents ? fail_bare(ECANCELED) : 0;
    }
}

int stream_receive(struct stream *stream, int64_t deadline)
{
    for (;;) {
        int moved = stream_fill(stream);
        TRY(moved);
        if (moved || stream->ended)
            return stream->ended ? fail_bare(EPIPE) : 0;
        struct pollfd needs = { stream->fd, stream->read_needs, 0 };
        TRY(stream_wait(stream->stop, needs, nothing, deadline));
    }
}

int stream_send(struct stream *stream, int64_t deadline)
{
    for (;;) {
        TRY(stream_flush(stream));
        if (!stream->out.len)
            return 0;
        TRY(stream_wait(stream->stop, stream_needs(stream, false), nothing, deadline));
    }
}

static int attach_tls(struct stream *stream, SSL *tls)
{
    BIO *below = stream->tls ? BIO_new(BIO_f_ssl()) : BIO_new_socket(stream->fd, BIO_NOCLOSE);
    if (!tls || !below) {
        SSL_free(tls);
        BIO_free(below);
        return fail(ENOMEM, "cannot set up TLS");
    }
    if (stream->tls)
        BIO_set_ssl(below, stream->tls, BIO_CLOSE);
    stream->tls = tls;
    SSL_set_bio(tls, below, below);
    SSL_set_mode(tls, SSL_MODE_ENABLE_PARTIAL_WRITE | SSL_MODE_ACCEPT_MOVING_WRITE_BUFFER);
    SSL_set_read_ahead(tls, 1);
    SSL_set_default_read_buffer_len(tls, STREAM_PIECE);
    /* HTTP's own framing tells whether a body was cut short. */
    SSL_set_options(tls, SSL_OP_IGNORE_UNEXPECTED_EOF | SSL_OP_NO_RENEGOTIATION);
    if (!stream->in.len)
        return 0;
    BIO *early = BIO_new(BIO_s_mem());
    SSL_set0_rbio(tls, early);
    if (!early || BIO_write(early, stream->in.data, (int)stream->in.len) <= 0)
        return fail(ENOMEM, "cannot set up TLS");
    buf_resize(&stream->in, 0);
    return 0;
}

int stream_start_tls(struct stream *stream, SSL *tls, int64_t deadline)
{
    TRY(attach_tls(stream, tls));
    for (;;) {
        ERR_clear_error();
        int result = SSL_do_handshake(tls);
        if (result == 1)
            return 0;
        struct pollfd needs = { stream->fd, 0, 0 };
        if (tls_outcome(tls, result, &needs.events) != -EAGAIN)
            break;
        BIO *below = SSL_get_wbio(tls);
        if (SSL_get_rbio(tls) != below && needs.events == POLLIN && BIO_up_ref(below))
            SSL_set0_rbio(tls, below);
        else
            TRY(stream_wait(stream->stop, needs, nothing, deadline));
    }
    long verdict = SSL_get_verify_result(tls);
    if (verdict != X509_V_OK)
        return fail(EKEYREJECTED, "%s", X509_verify_cert_error_string(verdict));
    return fail(EPROTO, "%s", ERR_reason_error_string(ERR_peek_error()) ?: "the connection ended");
}

void stream_finish(struct stream *stream)
{
    if (stream->tls && SSL_is_init_finished(stream->tls))
        SSL_shutdown(stream->tls);
    shutdown(stream->fd, SHUT_WR);
}

struct flow {
    struct stream *from, *to;
    bool finished;
};

static int flow_advance(struct flow *flow)
{
    struct stream *from = flow->from, *to = flow->to;
    int read = to->out.len || from->in.len ? 0 : stream_fill(from);
    TRY(read);
    if (!to->out.len) {
        struct buf spare = to->out;
        to->out = from->in;
        from->in = spare;
    }
    int wrote = stream_flush(to);
    TRY(wrote);
    if (from->ended && !from->in.len && !to->out.len && !flow->finished) {
        stream_finish(to);
        flow->finished = true;
    }
    return read || wrote;
}

void stream_relay(struct stream *client, struct stream *server, int64_t patience)
{
    struct flow up = { client, server }, down = { server, client };
    while (!up.finished || !down.finished) {
        int sent = flow_advance(&up), received = flow_advance(&down);
        /* A server that stops reading may still have something to say. */
        if (sent < 0) {
            up.finished = client->ended = true;
            buf_resize(&client->in, 0);
            buf_resize(&server->out, server->sent = 0);
            shutdown(server->fd, SHUT_WR);
        }
        if (received < 0)
            return;
        if (sent || received)
            continue;
        int64_t deadline = up.finished && patience ? clock_steady() + patience : NO_DEADLINE;
        if ((up.finished && down.finished) ||
            stream_wait(client->stop, stream_needs(client, !server->out.len),
                        stream_needs(server, !client->out.len), deadline) < 0)
            return;
    }
}

void stream_drop(struct stream *stream)
{
    SSL_free(TAKE(stream->tls));
    buf_drop(&stream->in);
    buf_drop(&stream->out);
}
