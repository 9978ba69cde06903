/* One connection, with or without TLS, and the bytes on their way in and out. */
#pragma once

#include <openssl/types.h>
#include <poll.h>

#include "util/buf.h"

enum {
    STREAM_PIECE = 64 << 10,
};

#define NO_DEADLINE INT64_MAX

/* A non-blocking listener on 127.0.0.1; port 0 takes any that is free. It leaves no message. */
int socket_listen(uint16_t port);
/* The port that a socket is bound to, or a negative errno. */
int socket_port(int fd);
/* 0 if it has none. */
uint16_t socket_peer_port(int fd);
/* A non-blocking connection. Out of descriptors or memory, it pauses and leaves that in the queue.
 */
int socket_accept(int listener);

struct stream {
    int fd;   /* non-blocking; borrowed */
    int stop; /* every wait ends once this is readable */
    SSL *tls;
    struct buf in, out;
    size_t sent;                   /* of `out` */
    bool ended;                    /* nothing more will arrive */
    short read_needs, write_needs; /* what the last attempt at each was waiting for */
};

/* These two never wait. Each returns whether it got anywhere, or a negative errno. */
int stream_fill(struct stream *stream);
int stream_flush(struct stream *stream);
/* What to poll for after those. */
struct pollfd stream_needs(const struct stream *stream, bool reading);

/* Waits for either of two descriptors, until a time on clock_steady(). The calls that wait give
 * -ETIMEDOUT, and -ECANCELED for `stop`. */
int stream_wait(int stop, struct pollfd one, struct pollfd other, int64_t deadline);
/* Waits until `in` has grown; -EPIPE at the end. */
int stream_receive(struct stream *stream, int64_t deadline);
/* Waits until `out` is empty. */
int stream_send(struct stream *stream, int64_t deadline);

/* Takes over `tls` and shakes hands, beginning with what is in `in`, and inside any TLS that is
 * already there. -EKEYREJECTED for a bad certificate, -EPROTO otherwise; both leave a message. */
int stream_start_tls(struct stream *stream, SSL *tls, int64_t deadline);
/* Tells the other end that nothing more will be sent. */
void stream_finish(struct stream *stream);
/* Passes bytes both ways until both ends have finished. Once the client has, the server may be
 * silent for `patience`; 0 is for ever. */
void stream_relay(struct stream *client, struct stream *server, int64_t patience);
void stream_drop(struct stream *stream);
