/* Many streams, the lanes, over one connection that may break and be made again. Each end keeps
 * what it has sent until the other has acknowledged it, so no lane notices a break. A lane carries
 * no more than its receiver has room for, so none holds up another. All that arrives is untrusted.
 *
 * A thread of its own moves the bytes. Every function is safe from any other. */
#pragma once

#include "util/base.h"

/* The lanes that every run has. */
enum lane_id {
    LANE_CONTROL, /* see control.h */
    LANE_FILES,   /* see files.h */
    LANE_TERMINAL,
    LANE_STDIN,
    LANE_STDOUT,
    LANE_STDERR,
    LANES_FIXED,
};

struct mux;

/* Returns the socket for a lane that the other end opens, without waiting long. */
typedef int mux_dial_fn(void *context, uint32_t address);

/* One end is `is_home`, and the other is not. It lasts as long as the process. */
int mux_start(bool is_home, mux_dial_fn *dial, void *context, struct mux **out);

/* These take the descriptors over, and make them non-blocking. */
/* A fixed lane sends what `source` gives, and passes what arrives to `sink`. Either may be -1. */
void mux_attach(struct mux *mux, enum lane_id id, int source, int sink);
/* A new lane, between this socket and the one that the other end dials for `address`. */
void mux_open(struct mux *mux, int socket, uint32_t address);
/* Goes on over a new connection. */
void mux_connect(struct mux *mux, int in, int out);

/* Attaches one of a pair of sockets, and returns the other. */
int mux_attach_socket(struct mux *mux, enum lane_id id);

bool mux_is_connected(struct mux *mux);
/* An eventfd that counts when the connection is lost, and when the mux ends. */
int mux_news(struct mux *mux);
/* Closes the connection and every lane. The first reason stays. */
void mux_end(struct mux *mux, const char *reason);
/* That reason, or NULL. */
const char *mux_ending(struct mux *mux);
