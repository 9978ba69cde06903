/* Messages over a Unix stream socket, with descriptors. A frame is a 32-bit little-endian length
 * and that many bytes in the encoding of util/wire.h, which start with its kind. */
#pragma once

#include "util/wire.h"

enum {
    ENCLOSED_FDS_MAX = 64
};

/* What has come along with some bytes. The receiver owns the descriptors, even after an error. */
struct enclosures {
    int fds[ENCLOSED_FDS_MAX];
    size_t fd_count;
    pid_t sender; /* if the socket has SO_PASSCRED */
};

/* Sends all the bytes, and the descriptors with the first of them. */
int socket_send(int socket, const void *data, size_t len, const int *fds, size_t fd_count);
/* Appends until `bytes` holds `len`; -ECONNRESET if the other end closes first. Without `enclosed`
 * it may read ahead, and descriptors are lost. */
int socket_receive(int socket, struct buf *bytes, size_t len, struct enclosures *enclosed);

/* Empties the buffer and starts a frame in it. */
void frame_begin(struct buf *frame, unsigned kind);
int frame_send(int socket, struct buf *frame);

/* Frames as they arrive. Zero is empty. */
struct inbox {
    struct buf bytes;
    size_t used;
};

/* The frame is good until the next call. -ECONNRESET at the end, -EMSGSIZE past `limit`. */
int frame_receive(int socket, struct inbox *inbox, size_t limit, struct wire *out);
