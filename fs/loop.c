#include "fs/loop.h"

#include <linux/fuse.h>
#include <poll.h>
#include <sched.h>
#include <stdatomic.h>
#include <stdio.h>
#include <sys/eventfd.h>
#include <sys/mman.h>

#include "fs/libfuse.h"
#include "util/error.h"
#include "util/thread.h"

#define SPIN (60 * 1000LL)
#define SPARE_LIFE (5 * SECOND)

enum {
    REQUEST_ROOM = TRANSFER_MAX + (64 << 10),
    WORKER_ROOM = REQUEST_ROOM + TRANSFER_MAX,
    WORKERS_MAX = 256,
    ACTIVE_MAX = 8,
    IDLE_MS = 2000,
    BACKLOG = 8,     /* changes of caller, with never a pause, that call for one more thread */
    SPIN_CREDIT = 4, /* fruitless spins in a row after which a thread sleeps at once */
};

struct worker {
    struct loop *loop;
    struct worker *next;
    char *room;
    atomic_uint tick; /* odd while it may hold a write */
    bool active;
    unsigned credit, backlog;
    uint32_t last_caller;
};

struct loop {
    struct fuse_session *session;
    int device, stop;
    unsigned active_max;
    atomic_bool ended;
    atomic_uint active; /* threads that read the device, or are called to; changed under the lock */

    pthread_mutex_t lock; /* over the rest */
    pthread_cond_t call, change;
    struct worker *workers;
    unsigned count, spare, calls;
};

static __thread struct worker *self;

static void *work(void *context);

char *loop_scratch(void)
{
    return self->room + REQUEST_ROOM;
}

static int recruit(struct loop *loop)
{
    assert_locked(&loop->lock);
    if (loop->spare > loop->calls) {
        loop->calls++;
        loop->active++;
        pthread_cond_signal(&loop->call);
        return 0;
    }
    if (loop->count == WORKERS_MAX || loop->ended)
        return fail_bare(EAGAIN);
    char *room =
        mmap(NULL, WORKER_ROOM, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    if (room == MAP_FAILED)
        return fail_bare(errno);
    madvise(room, WORKER_ROOM, MADV_NOHUGEPAGE);
    struct worker *worker = xmalloc(sizeof *worker);
    *worker = (struct worker){ loop, loop->workers, room, .active = true, .credit = SPIN_CREDIT };
    int r = thread_start(NULL, "mount", work, worker);
    if (r < 0) {
        munmap(room, WORKER_ROOM);
        free(worker);
        return r;
    }
    loop->workers = worker;
    loop->count++;
    loop->active++;
    return 0;
}

static void hand_over(void *context)
{
    struct worker *worker = context;
    if (!worker->active)
        return;
    LOCKED(&worker->loop->lock);
    worker->active = false;
    if (--worker->loop->active == 0)
        recruit(worker->loop);
}

/* Waits until this thread is needed. False if it is not, for a long time. */
static bool await_call(struct worker *worker)
{
    struct loop *loop = worker->loop;
    LOCKED(&loop->lock);
    if (!loop->active) {
        loop->active++;
        return worker->active = true;
    }
    int64_t deadline = clock_steady() + SPARE_LIFE;
    loop->spare++;
    while (!loop->calls && !loop->ended && thread_wait_until(&loop->call, &loop->lock, deadline))
        continue;
    loop->spare--;
    if (!loop->calls)
        return false;
    loop->calls--;
    return worker->active = true;
}

static bool step_down(struct worker *worker)
{
    if (worker->loop->active == 1)
        return false;
    LOCKED(&worker->loop->lock);
    worker->active = worker->loop->active == 1;
    worker->loop->active -= !worker->active;
    return !worker->active;
}

static void end(struct loop *loop)
{
    LOCKED(&loop->lock);
    loop->ended = true;
    eventfd_write(loop->stop, 1);
    pthread_cond_broadcast(&loop->call);
    pthread_cond_broadcast(&loop->change);
}

static void weigh_load(struct worker *worker, const struct fuse_in_header *header)
{
    struct loop *loop = worker->loop;
    if (header->pid && header->pid != worker->last_caller) {
        worker->last_caller = header->pid;
        worker->backlog++;
    }
    if (worker->backlog < BACKLOG || loop->active >= loop->active_max)
        return;
    worker->backlog = 0;
    LOCKED(&loop->lock);
    recruit(loop);
}

/* Serves one request, or returns false if none waits. */
static bool serve(struct worker *worker)
{
    struct loop *loop = worker->loop;
    const struct fuse_in_header *header = (const void *)worker->room;
    worker->tick++;
    ssize_t n = read(loop->device, worker->room, REQUEST_ROOM);
    int cause = n < 0 ? errno : 0;
    bool writes = n > 0 && header->opcode == FUSE_WRITE;
    worker->tick += !writes;
    if (n > 0) {
        weigh_load(worker, header);
        fuse_session_process_buf(loop->session,
                                 &(struct fuse_buf){ .size = n, .mem = worker->room });
        worker->tick += writes;
        return true;
    }
    worker->backlog = 0;
    if (cause == EAGAIN || cause == EINTR || cause == ENOENT)
        return false;
    if (cause != ENODEV && cause != ECONNABORTED)
        fprintf(stderr, "cannot read the FUSE device: %s\n", strerror(cause));
    end(loop);
    return false;
}

static void sleep_until_request(struct worker *worker)
{
    struct pollfd fds[] = { { worker->loop->device, POLLIN, 0 },
                            { worker->loop->stop, POLLIN, 0 } };
    int64_t since = clock_steady();
    if (poll(fds, COUNT(fds), IDLE_MS) == 0) {
        madvise(worker->room, WORKER_ROOM, MADV_DONTNEED);
        poll(fds, COUNT(fds), -1);
    }
    if (clock_steady() - since < SPIN)
        worker->credit = SPIN_CREDIT;
}

/* Waking a thread costs more than serving most requests, and a busy caller's next one is near. */
static bool spin(struct worker *worker)
{
    if (!worker->credit)
        return false;
    for (int64_t until = clock_steady() + SPIN; clock_steady() < until && !worker->loop->ended;) {
        sched_yield();
        if (serve(worker)) {
            worker->credit = SPIN_CREDIT;
            return true;
        }
    }
    worker->credit--;
    return false;
}

static void leave(struct worker *worker)
{
    struct loop *loop = worker->loop;
    munmap(worker->room, WORKER_ROOM);
    LOCKED(&loop->lock);
    struct worker **link = &loop->workers;
    while (*link != worker)
        link = &(*link)->next;
    *link = worker->next;
    free(worker);
    loop->count--;
    pthread_cond_broadcast(&loop->change);
}

static void *work(void *context)
{
    struct worker *worker = self = context;
    thread_on_block(hand_over, worker);
    while (!worker->loop->ended && (worker->active || await_call(worker)))
        if (!serve(worker) && !step_down(worker) && !spin(worker))
            sleep_until_request(worker);
    leave(worker);
    return NULL;
}

DEFINE_DROP(loop, loop_free)

int loop_start(struct fuse_session *session, struct loop **out)
{
    cpu_set_t cpus;
    int count = sched_getaffinity(0, sizeof cpus, &cpus) == 0 ? CPU_COUNT(&cpus) : ACTIVE_MAX;
    AUTO(loop) struct loop *loop = xmalloc(sizeof *loop);
    *loop = (struct loop){ .session = session,
                           .device = fuse_session_fd(session),
                           .stop = eventfd(0, EFD_CLOEXEC),
                           .active_max = MIN(count, ACTIVE_MAX),
                           .lock = PTHREAD_MUTEX_INITIALIZER,
                           .call = PTHREAD_COND_INITIALIZER,
                           .change = PTHREAD_COND_INITIALIZER };
    LOCKED(&loop->lock);
    bool ready = loop->stop >= 0 && fcntl(loop->device, F_SETFL, O_NONBLOCK) == 0;
    int r = ready ? recruit(loop) : fail_bare(errno);
    if (r < 0)
        return fail_cause(r, "cannot start a thread for the mount");
    *out = TAKE(loop);
    return 0;
}

bool loop_await_end(struct loop *loop, int64_t patience)
{
    int64_t deadline = clock_steady() + patience;
    LOCKED(&loop->lock);
    while (patience && !loop->ended && thread_wait_until(&loop->change, &loop->lock, deadline))
        continue;
    return loop->ended;
}

struct pending {
    const struct worker *worker;
    unsigned tick;
};

static bool still_holds(struct loop *loop, const struct pending *pending)
{
    LOCKED(&loop->lock);
    for (const struct worker *worker = loop->workers; worker; worker = worker->next)
        if (worker == pending->worker)
            return worker->tick == pending->tick;
    return false;
}

void loop_settle(struct loop *loop)
{
    AUTO(vec) VEC(struct pending) writes = { 0 };
    pthread_mutex_lock(&loop->lock);
    for (const struct worker *worker = loop->workers; worker; worker = worker->next) {
        unsigned tick = worker->tick;
        if (tick % 2)
            VEC_PUSH(&writes, (struct pending){ worker, tick });
    }
    pthread_mutex_unlock(&loop->lock);
    thread_may_block();
    VEC_EACH (pending, &writes)
        while (still_holds(loop, pending))
            usleep(20);
}

void loop_free(struct loop *loop)
{
    end(loop);
    pthread_mutex_lock(&loop->lock);
    while (loop->count)
        pthread_cond_wait(&loop->change, &loop->lock);
    pthread_mutex_unlock(&loop->lock);
    fd_drop(&loop->stop);
    free(loop);
}
