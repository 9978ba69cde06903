/* The state of a mux, and its protocol, without its thread or its connection.
 *
 * A packet is a byte for its kind, its lane and its length as 32-bit little-endian numbers, and
 * that many bytes. An acknowledgement counts the bytes of all the other packets. Each connection
 * begins with one in both directions, and each end then sends again from there. */
#pragma once

#include "sandbox/link/mux.h"
#include "util/buf.h"

enum {
    PACKET_HEAD = 9,
    PACKET_BODY_MAX = 256 << 10,
    LANES_MAX = 512,
};

/* Bytes that are taken from the front. */
struct byte_queue {
    struct buf bytes;
    size_t start;
};

struct lane {
    uint32_t id;
    int source, sink;
    bool is_attached, has_ended, other_has_ended;
    size_t credit; /* how much more may be sent */
    size_t owed;   /* passed on, and not yet credited to the other end */
    struct byte_queue arrived;
};

struct lanes {
    bool is_home;
    mux_dial_fn *dial;
    void *context;
    VEC(struct lane *) all;
    uint32_t opened;

    struct byte_queue log; /* the packets from `acknowledged` on */
    uint64_t acknowledged; /* by the other end */
    uint64_t received;     /* from it */
    bool is_greeted;       /* its first acknowledgement on this connection has come */
    struct byte_queue input;
};

static inline size_t byte_queue_len(const struct byte_queue *queue)
{
    return queue->bytes.len - queue->start;
}

static inline char *byte_queue_front(const struct byte_queue *queue)
{
    return (char *)buf_text(&queue->bytes) + queue->start;
}

/* Adds the fixed lanes, which keep what arrives until they are attached. */
void lanes_begin(struct lanes *lanes);
void lanes_drop(struct lanes *lanes);

void lanes_attach(struct lanes *lanes, enum lane_id id, int source, int sink);
void lanes_open(struct lanes *lanes, int socket, uint32_t address);

/* Obeys the whole packets in `input`. -EPROTO, with what is wrong. */
int lanes_receive(struct lanes *lanes);
void lanes_put_acknowledgement(const struct lanes *lanes, struct buf *out);

bool lane_can_send(const struct lanes *lanes, const struct lane *lane);
/* Neither waits. */
void lane_send(struct lanes *lanes, struct lane *lane);
void lane_deliver(struct lanes *lanes, struct lane *lane);
/* Removes those that have ended both ways. */
void lanes_sweep(struct lanes *lanes);
