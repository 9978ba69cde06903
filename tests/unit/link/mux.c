/* Lanes carry every byte once and in order, wherever their connection is cut. */
#include "tests/unit/unit.h"

#include <poll.h>
#include <signal.h>
#include <sys/socket.h>

#include "sandbox/link/mux.h"
#include "util/io.h"
#include "util/thread.h"

enum {
    BYTES = 12 << 20,
    PIECE = 70000,
};

struct pair {
    struct mux *home, *far;
    int dialled; /* the other end of the latest socket that the far side has dialled */
    unsigned seed;
    _Atomic bool is_done;
    _Atomic int cuts;
};

static int dial(void *context, UNUSED uint32_t address)
{
    struct pair *pair = context;
    int ends[2];
    assert_int_equal(socketpair(AF_UNIX, SOCK_STREAM, 0, ends), 0);
    pair->dialled = ends[1];
    return ends[0];
}

static int connect_end(struct mux *mux)
{
    int ends[2];
    assert_int_equal(socketpair(AF_UNIX, SOCK_STREAM, 0, ends), 0);
    mux_connect(mux, ends[0], dup(ends[0]));
    return ends[1];
}

/* Each connection carries some bytes, and loses those that are under way when it ends. */
static void *connect_badly(void *context)
{
    struct pair *pair = context;
    char piece[PIECE];
    for (; !pair->is_done; pair->cuts++) {
        struct pollfd ends[] = { { connect_end(pair->home), POLLIN, 0 },
                                 { connect_end(pair->far), POLLIN, 0 } };
        ssize_t left = rand_r(&pair->seed) % (rand_r(&pair->seed) % 2 ? 40 : 2 << 20);
        while (left > 0 && !pair->is_done && poll(ends, 2, 100) >= 0)
            for (int i = 0; i < 2; i++) {
                ssize_t len =
                    ends[i].revents && left > 0 ? read(ends[i].fd, piece, MIN(left, PIECE)) : 0;
                left -= MAX(len, 0);
                io_write(ends[!i].fd, piece, MAX(len, 0));
            }
        close(ends[0].fd);
        close(ends[1].fd);
    }
    return NULL;
}

static char byte_at(size_t offset)
{
    return (char)(offset * 2654435761U >> 13);
}

static void *fill(void *context)
{
    int fd = *(int *)context;
    AUTO(mem) char *bytes = xmalloc(BYTES);
    for (size_t i = 0; i < BYTES; i++)
        bytes[i] = byte_at(i);
    io_write(fd, bytes, BYTES);
    shutdown(fd, SHUT_WR);
    return NULL;
}

static void expect_all(int fd)
{
    AUTO(buf) struct buf got = { 0 };
    assert_int_equal(io_read_all(fd, 2 * (size_t)BYTES, &got), 0);
    assert_int_equal(got.len, BYTES);
    size_t same = 0;
    while (same < BYTES && got.data[same] == byte_at(same))
        same++;
    assert_int_equal(same, BYTES);
}

/* The lanes are read one after the other, so each waits while the rest are full. */
static void no_cut_and_no_full_lane_loses_a_byte(UNUSED void **state)
{
    static struct pair pair = { .seed = 1, .dialled = -1 };
    pthread_t threads[4];
    int opened[2];
    assert_int_equal(mux_start(true, dial, &pair, &pair.home), 0);
    assert_int_equal(mux_start(false, dial, &pair, &pair.far), 0);
    assert_int_equal(socketpair(AF_UNIX, SOCK_STREAM, 0, opened), 0);
    int home = mux_attach_socket(pair.home, LANE_FILES),
        far = mux_attach_socket(pair.far, LANE_FILES);
    mux_open(pair.home, opened[0], 1);
    int *sources[] = { &home, &far, &opened[1] };
    for (size_t i = 0; i < COUNT(sources); i++)
        assert_int_equal(thread_start(&threads[i], "fill", fill, sources[i]), 0);
    assert_int_equal(thread_start(&threads[3], "cut", connect_badly, &pair), 0);
    expect_all(home);
    expect_all(far);
    assert_null(mux_ending(pair.far));
    expect_all(pair.dialled);
    pair.is_done = true;
    for (size_t i = 0; i < COUNT(threads); i++)
        pthread_join(threads[i], NULL);
    assert_true(pair.cuts > 20);
}

int main(void)
{
    signal(SIGPIPE, SIG_IGN);
    const struct CMUnitTest tests[] = { cmocka_unit_test(no_cut_and_no_full_lane_loses_a_byte) };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
