#include "sandbox/link/mux.h"

#include <fcntl.h>
#include <poll.h>
#include <sys/eventfd.h>
#include <sys/socket.h>

#include "sandbox/link/lanes.h"
#include "util/error.h"
#include "util/thread.h"

#define HEARTBEAT (5 * SECOND)
#define SILENCE_MAX (30 * SECOND)

enum {
    TICK_MS = 1000,
    ACKNOWLEDGE_EVERY = 1 << 20,
    PIPE_BYTES = 1 << 20,
};

enum {
    POLL_WAKE,
    POLL_IN,
    POLL_OUT,
    POLL_LANES, /* two for each */
};

struct mux {
    pthread_mutex_t lock; /* over all the rest */
    struct lanes lanes;
    int wake, news;
    char *ending;

    int in, out;
    int next_in, next_out; /* for the thread to take up, which may be polling the others */
    /* Acknowledgements go between packets, so the log is sent in spans that end at one. */
    uint64_t sent, span_end;
    struct buf acknowledgement;
    uint64_t told; /* what the last of those said */
    int64_t heard, spoke;
};

static void disconnect(struct mux *mux)
{
    if (mux->in < 0)
        return;
    close(fd_take(&mux->in));
    close(fd_take(&mux->out));
    if (mux->next_in < 0)
        eventfd_write(mux->news, 1);
}

static void take_up_connection(struct mux *mux)
{
    disconnect(mux);
    mux->in = fd_take(&mux->next_in);
    mux->out = fd_take(&mux->next_out);
    mux->lanes.is_greeted = false;
    mux->lanes.input.start = mux->lanes.input.bytes.len;
    mux->sent = mux->span_end = mux->spoke = 0;
    mux->heard = clock_steady();
    buf_resize(&mux->acknowledgement, 0);
}

static void end(struct mux *mux, const char *reason)
{
    mux->ending = mux->ending ?: xstrdup(reason);
    eventfd_write(mux->news, 1);
    eventfd_write(mux->wake, 1);
}

/* What is to be written next. */
static struct buf next_output(struct mux *mux)
{
    struct lanes *lanes = &mux->lanes;
    int64_t now = clock_steady();
    /* Only the greeting may be ahead of what was sent. */
    mux->sent = MAX(mux->sent, lanes->acknowledged);
    if (mux->sent >= mux->span_end && !mux->acknowledgement.len) {
        if (!mux->spoke || now - mux->spoke > HEARTBEAT ||
            lanes->received - mux->told >= ACKNOWLEDGE_EVERY) {
            lanes_put_acknowledgement(lanes, &mux->acknowledgement);
            mux->told = lanes->received;
            mux->spoke = now;
        }
        mux->span_end = lanes->is_greeted ? lanes->acknowledged + byte_queue_len(&lanes->log) : 0;
    }
    if (mux->acknowledgement.len || mux->sent >= mux->span_end)
        return mux->acknowledgement;
    return (struct buf){ byte_queue_front(&lanes->log) + (mux->sent - lanes->acknowledged),
                         mux->span_end - mux->sent };
}

static void write_some(struct mux *mux)
{
    for (struct buf next; mux->in >= 0 && (next = next_output(mux)).len;) {
        ssize_t done = write(mux->out, next.data, next.len);
        /* A broken connection shows at its other half, after all that has come through it. */
        if (done < 0)
            return;
        if (mux->acknowledgement.len)
            buf_consume(&mux->acknowledgement, done);
        else
            mux->sent += done;
    }
}

static void read_some(struct mux *mux)
{
    struct buf *input = &mux->lanes.input.bytes;
    ssize_t len = read(mux->in, buf_reserve(input, PIPE_BYTES), PIPE_BYTES);
    if (len <= 0) {
        if (!len || (errno != EAGAIN && errno != EINTR))
            disconnect(mux);
        return;
    }
    buf_resize(input, input->len + len);
    mux->heard = clock_steady();
    int r = lanes_receive(&mux->lanes);
    AUTO(mem) char *reason = r < 0 ? xformat("it sent %s", error_text(r)) : NULL;
    if (reason)
        end(mux, reason);
}

/* Returns how many there are, or 0 once the mux has ended. */
static size_t prepare_polls(struct mux *mux, struct pollfd *fds)
{
    LOCKED(&mux->lock);
    if (mux->next_in >= 0)
        take_up_connection(mux);
    if (mux->ending) {
        disconnect(mux);
        lanes_drop(&mux->lanes);
        return 0;
    }
    lanes_sweep(&mux->lanes);
    write_some(mux);
    bool has_output = mux->in >= 0 && next_output(mux).len;
    fds[POLL_WAKE] = (struct pollfd){ mux->wake, POLLIN, 0 };
    fds[POLL_IN] = (struct pollfd){ mux->in, POLLIN, 0 };
    fds[POLL_OUT] = (struct pollfd){ has_output ? mux->out : -1, POLLOUT, 0 };
    size_t count = POLL_LANES;
    VEC_EACH (item, &mux->lanes.all) {
        const struct lane *lane = *item;
        fds[count++] =
            (struct pollfd){ lane_can_send(&mux->lanes, lane) ? lane->source : -1, POLLIN, 0 };
        fds[count++] =
            (struct pollfd){ byte_queue_len(&lane->arrived) ? lane->sink : -1, POLLOUT, 0 };
    }
    return count;
}

/* Other threads only add lanes, so those that were polled are still in their places. */
static void act(struct mux *mux, const struct pollfd *fds, size_t count)
{
    LOCKED(&mux->lock);
    if (fds[POLL_WAKE].revents)
        eventfd_read(mux->wake, &(eventfd_t){ 0 });
    for (size_t i = POLL_LANES; i < count; i += 2) {
        struct lane *lane = mux->lanes.all.items[(i - POLL_LANES) / 2];
        if (fds[i].revents)
            lane_send(&mux->lanes, lane);
        if (fds[i + 1].revents)
            lane_deliver(&mux->lanes, lane);
    }
    if (fds[POLL_IN].revents)
        read_some(mux);
    else if (fds[POLL_OUT].revents & (POLLERR | POLLHUP) ||
             clock_steady() - mux->heard > SILENCE_MAX)
        disconnect(mux);
}

static void *move_bytes(void *context)
{
    struct mux *mux = context;
    struct pollfd fds[POLL_LANES + 2 * LANES_MAX];
    for (size_t count; (count = prepare_polls(mux, fds));)
        if (poll(fds, count, TICK_MS) >= 0)
            act(mux, fds, count);
    return NULL;
}

int mux_start(bool is_home, mux_dial_fn *dial, void *context, struct mux **out)
{
    struct mux *mux = *out = xmalloc(sizeof *mux);
    *mux = (struct mux){ .lock = PTHREAD_MUTEX_INITIALIZER,
                         .lanes = { is_home, dial, context },
                         .wake = eventfd(0, EFD_CLOEXEC | EFD_NONBLOCK),
                         .news = eventfd(0, EFD_CLOEXEC | EFD_NONBLOCK),
                         .in = -1,
                         .out = -1,
                         .next_in = -1,
                         .next_out = -1 };
    if (mux->wake < 0 || mux->news < 0)
        return fail_cause(errno, "cannot make an eventfd");
    lanes_begin(&mux->lanes);
    return thread_start(NULL, "mux", move_bytes, mux);
}

void mux_attach(struct mux *mux, enum lane_id id, int source, int sink)
{
    LOCKED(&mux->lock);
    lanes_attach(&mux->lanes, id, source, sink);
    eventfd_write(mux->wake, 1);
}

int mux_attach_socket(struct mux *mux, enum lane_id id)
{
    int ends[2];
    if (socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends) < 0)
        return fail_cause(errno, "cannot make a pair of sockets");
    mux_attach(mux, id, ends[0], ends[0]);
    return ends[1];
}

void mux_open(struct mux *mux, int socket, uint32_t address)
{
    LOCKED(&mux->lock);
    lanes_open(&mux->lanes, socket, address);
    eventfd_write(mux->wake, 1);
}

void mux_connect(struct mux *mux, int in, int out)
{
    for (int i = 0; i < 2; i++) {
        fcntl(i ? out : in, F_SETFL, O_NONBLOCK);
        fcntl(i ? out : in, F_SETPIPE_SZ, PIPE_BYTES);
    }
    LOCKED(&mux->lock);
    fd_drop(&mux->next_in);
    fd_drop(&mux->next_out);
    mux->next_in = in;
    mux->next_out = out;
    eventfd_write(mux->wake, 1);
}

bool mux_is_connected(struct mux *mux)
{
    LOCKED(&mux->lock);
    return !mux->ending && (mux->in >= 0 || mux->next_in >= 0);
}

int mux_news(struct mux *mux)
{
    return mux->news;
}

void mux_end(struct mux *mux, const char *reason)
{
    LOCKED(&mux->lock);
    end(mux, reason);
}

const char *mux_ending(struct mux *mux)
{
    LOCKED(&mux->lock);
    return mux->ending;
}
