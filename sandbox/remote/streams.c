#include "sandbox/remote/streams.h"

#include <poll.h>
#include <sys/ioctl.h>
#include <sys/socket.h>
#include <sys/stat.h>

#include "util/error.h"
#include "util/thread.h"

#define RECHECK (200 * MILLISECOND)

struct copy {
    int from, to;
    bool is_output; /* the lane is `from` */
};

static bool should_wait(ssize_t result, int fd, short events)
{
    return result < 0 && (errno == EINTR ||
                          (errno == EAGAIN && poll(&(struct pollfd){ fd, events, 0 }, 1, -1) >= 0));
}

static void *copy_all(void *context)
{
    AUTO(mem) struct copy *copy = context;
    char piece[64 << 10];
    for (ssize_t len = 0, done = 0;;) {
        bool reads = done == len;
        ssize_t n = reads ? read(copy->from, piece, sizeof piece)
                          : write(copy->to, piece + done, len - done);
        if (should_wait(n, reads ? copy->from : copy->to, reads ? POLLIN : POLLOUT))
            continue;
        if (n <= 0)
            break;
        len = reads ? n : len;
        done = reads ? 0 : done + n;
    }
    shutdown(copy->is_output ? copy->from : copy->to, copy->is_output ? SHUT_RD : SHUT_WR);
    return NULL;
}

static int start_copy(struct far_streams *streams, struct copy copy)
{
    pthread_t thread;
    TRY(MIN(copy.from, copy.to));
    TRY(thread_start(copy.is_output ? &thread : NULL, "stream", copy_all,
                     xmemdup(&copy, sizeof copy)));
    if (copy.is_output)
        VEC_PUSH(&streams->outputs, thread);
    return 0;
}

void far_streams_describe(const struct far_streams *streams, struct far_setup *setup)
{
    struct stat out, err;
    setup->has_terminal = streams->terminal >= 0;
    for (size_t i = 0; i < COUNT(streams->fds); i++)
        setup->is_terminal[i] = isatty(streams->fds[i]);
    setup->joins_outputs = fstat(streams->fds[STDOUT_FILENO], &out) == 0 &&
                           fstat(streams->fds[STDERR_FILENO], &err) == 0 &&
                           out.st_dev == err.st_dev && out.st_ino == err.st_ino;
}

int far_streams_start(struct far_streams *streams, struct mux *mux)
{
    struct far_setup setup = { 0 };
    far_streams_describe(streams, &setup);
    if (!setup.is_terminal[STDIN_FILENO])
        TRY(start_copy(streams,
                       (struct copy){ *streams->fds, mux_attach_socket(mux, LANE_STDIN) }));
    for (int fd = STDOUT_FILENO; fd <= STDERR_FILENO - setup.joins_outputs; fd++)
        if (!setup.is_terminal[fd])
            TRY(start_copy(streams, (struct copy){ mux_attach_socket(mux, LANE_STDIN + fd),
                                                   streams->fds[fd], true }));
    if (!setup.has_terminal)
        return 0;
    int lane = mux_attach_socket(mux, LANE_TERMINAL);
    TRY(start_copy(streams, (struct copy){ streams->terminal, lane }));
    return start_copy(streams, (struct copy){ lane, streams->terminal, true });
}

void far_streams_finish(struct far_streams *streams, struct mux *mux)
{
    VEC_EACH (thread, &streams->outputs)
        for (bool waits = true; waits;) {
            int64_t until = clock_wall() + RECHECK;
            waits = !mux_ending(mux);
            waits &= pthread_timedjoin_np(
                         *thread, NULL, &(struct timespec){ until / SECOND, until % SECOND }) != 0;
        }
    streams->outputs.count = 0;
}

int far_streams_size(const struct far_streams *streams)
{
    struct winsize size = { 0 };
    ioctl(streams->terminal, TIOCGWINSZ, &size);
    return (size.ws_row & INT16_MAX) << 16 | size.ws_col;
}
