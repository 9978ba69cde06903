/* The far command's stdin, stdout, stderr and terminal. This process shares its own with others,
 * and cannot make them non-blocking, so a thread copies each. */
#pragma once

#include <pthread.h>

#include "sandbox/link/control.h"
#include "sandbox/link/mux.h"

struct far_streams {
    int fds[3];
    int terminal; /* the slave of a raw pty, which stands for the far one; or -1 */
    VEC(pthread_t) outputs;
};

/* Fills in what `setup` says of them, but for the terminal's modes. */
void far_streams_describe(const struct far_streams *streams, struct far_setup *setup);
int far_streams_start(struct far_streams *streams, struct mux *mux);
/* Returns once all that the command wrote is passed on, or the mux has ended. */
void far_streams_finish(struct far_streams *streams, struct mux *mux);
/* The value of a MESSAGE_RESIZE. */
int far_streams_size(const struct far_streams *streams);
