#include "fs/loop.h"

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
    WORKERS_MAX = 256,
    ACTIVE_MAX = 8,
    IDLE_MS = 2000,
    BACKLOG = 8,     /* changes of caller, with never a pause, that call for one more thread */
    SPIN_CREDIT = 4, /* fruitless spins in a row after which a thread sleeps at once */
    /* A yield takes longer than a look at the device, and a request waits meanwhile. */
    LOOKS_PER_YIELD = 8,
    /* The first death in a retry may have had another cause. */
    RETRIES_MAX = 2,
    INTERRUPT_BIT = 1, /* of a request's `unique` */
};

struct worker {
    struct loop *loop;
    struct worker *next;
    char *scratch;
    struct request_slot *slot; /* NULL while it sleeps */
    atomic_uint tick;          /* odd while it may hold a write */
    bool active;
    unsigned credit, backlog;
    uint32_t last_caller;
};

struct loop {
    struct loop_parts parts;
    int device, stop;
    unsigned active_max;
    atomic_bool ended;
    atomic_uint active; /* threads that read the device, or are called to; changed under the lock */

    pthread_mutex_t lock; /* over the rest */
    pthread_cond_t call, change;
    struct worker *workers;
    unsigned count, spare, calls;
    const struct request_slot *retried; /* the one that loop_retry waits for */
};

static __thread struct worker *self;

static void *work(void *context);

char *loop_scratch(void)
{
    return self->scratch;
}

struct receipt *loop_receipt(void)
{
    return &self->slot->receipt;
}

/* With a slot, the thread only serves that. */
static int add_worker(struct loop *loop, struct request_slot *slot)
{
    assert_locked(&loop->lock);
    char *scratch =
        mmap(NULL, TRANSFER_MAX, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    if (scratch == MAP_FAILED)
        return fail_bare(errno);
    madvise(scratch, TRANSFER_MAX, MADV_NOHUGEPAGE);
    struct worker *worker = xmalloc(sizeof *worker);
    *worker = (struct worker){ loop,
                               loop->workers,
                               scratch,
                               slot,
                               .tick = slot && slot->request.opcode == FUSE_WRITE,
                               .active = !slot,
                               .credit = SPIN_CREDIT };
    int r = thread_start(NULL, "mount", work, worker);
    if (r < 0) {
        munmap(scratch, TRANSFER_MAX);
        free(worker);
        return r;
    }
    loop->workers = worker;
    loop->count++;
    loop->active += !slot;
    return 0;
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
    return loop->count >= WORKERS_MAX || loop->ended ? fail_bare(EAGAIN) : add_worker(loop, NULL);
}

static void give_slot_back(struct worker *worker)
{
    if (worker->slot)
        slots_give_back(worker->loop->parts.slots, TAKE(worker->slot));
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
    give_slot_back(worker);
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

static bool wants_answer(const struct fuse_in_header *request)
{
    return request->opcode != FUSE_FORGET && request->opcode != FUSE_BATCH_FORGET &&
           request->opcode != FUSE_INTERRUPT;
}

static void process(struct loop *loop, struct request_slot *slot)
{
    struct fuse_in_header *request = &slot->request;
    if (request->opcode == FUSE_INIT)
        tape_map_set(loop->parts.memo, memo_key(MEMO_INIT, 0),
                     &(struct buf){ (char *)request, request->len });
    /* Nobody could tell how far a `forget` has got. A lost one only keeps a file for longer. */
    if (!wants_answer(request))
        slot->retries = RETRIES_MAX;
    fuse_session_process_buf(loop->parts.session,
                             &(struct fuse_buf){ .size = request->len, .mem = request });
    slots_finish(loop->parts.slots, slot);
}

/* Serves one request, or returns false if none waits. */
static bool serve(struct worker *worker)
{
    struct loop *loop = worker->loop;
    if (!worker->slot && !(worker->slot = slots_take(loop->parts.slots, loop->parts.mount))) {
        usleep(1000); /* out of memory, until another thread gives one back */
        return false;
    }
    struct request_slot *slot = worker->slot;
    worker->tick++;
    ssize_t n =
        read(loop->device, (char *)slot + offsetof(struct request_slot, request), REQUEST_ROOM);
    int cause = n < 0 ? errno : 0;
    bool writes = n > 0 && slot->request.opcode == FUSE_WRITE;
    worker->tick += !writes;
    if (n > 0) {
        weigh_load(worker, &slot->request);
        process(loop, slot);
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
    give_slot_back(worker);
    int64_t since = clock_steady();
    if (poll(fds, COUNT(fds), IDLE_MS) == 0) {
        madvise(worker->scratch, TRANSFER_MAX, MADV_DONTNEED);
        slots_trim(worker->loop->parts.slots);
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
    int64_t until = clock_steady() + SPIN;
    for (unsigned look = 0; clock_steady() < until && !worker->loop->ended; look++) {
        if (look % LOOKS_PER_YIELD == 0)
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
    munmap(worker->scratch, TRANSFER_MAX);
    LOCKED(&loop->lock);
    if (loop->retried == worker->slot)
        loop->retried = NULL;
    give_slot_back(worker);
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
    bool retries = worker->slot;
    if (retries)
        process(worker->loop, worker->slot);
    while (!retries && !worker->loop->ended && (worker->active || await_call(worker)))
        if (!serve(worker) && !step_down(worker) && !spin(worker))
            sleep_until_request(worker);
    leave(worker);
    return NULL;
}

DEFINE_DROP(loop, loop_free)

/* libfuse serves nothing before INIT. If the kernel has its answer already, it drops this one. */
static void replay_init(struct loop *loop)
{
    AUTO(buf) struct buf init = { 0 };
    tape_map_get(loop->parts.memo, memo_key(MEMO_INIT, 0), &init);
    if (init.len)
        fuse_session_process_buf(loop->parts.session,
                                 &(struct fuse_buf){ .size = init.len, .mem = init.data });
}

int loop_new(const struct loop_parts *parts, struct loop **out)
{
    cpu_set_t cpus;
    int count = sched_getaffinity(0, sizeof cpus, &cpus) == 0 ? CPU_COUNT(&cpus) : ACTIVE_MAX;
    AUTO(loop) struct loop *loop = xmalloc(sizeof *loop);
    *loop = (struct loop){ .parts = *parts,
                           .device = fuse_session_fd(parts->session),
                           .stop = eventfd(0, EFD_CLOEXEC),
                           .active_max = MIN(count, ACTIVE_MAX),
                           .lock = PTHREAD_MUTEX_INITIALIZER,
                           .call = PTHREAD_COND_INITIALIZER,
                           .change = PTHREAD_COND_INITIALIZER };
    if (loop->stop < 0 || fcntl(loop->device, F_SETFL, O_NONBLOCK) < 0)
        return fail_cause(errno, "cannot serve the mount");
    replay_init(loop);
    *out = TAKE(loop);
    return 0;
}

/* Whether the kernel has taken it. */
static bool answer(struct loop *loop, uint64_t unique, int error)
{
    struct fuse_out_header header = { sizeof header, -error, unique };
    return write(loop->device, &header, sizeof header) > 0;
}

/* The daemon may have died just after its answer. A plain answer to a request's interruption has no
 * effect, but is refused unless the kernel still waits for that request. */
static bool is_awaited(struct loop *loop, const struct fuse_in_header *request)
{
    return answer(loop, request->unique | INTERRUPT_BIT, 0);
}

/* False if no thread has taken the slot. */
static bool retry_alone(struct loop *loop, struct request_slot *slot, int64_t deadline)
{
    LOCKED(&loop->lock);
    unsigned counted = ++slot->retries;
    if (add_worker(loop, slot) < 0)
        return false;
    loop->retried = slot;
    while (loop->retried && thread_wait_until(&loop->change, &loop->lock, deadline))
        continue;
    /* From here on it is not alone. */
    if (TAKE(loop->retried))
        atomic_compare_exchange_strong(&slot->retries, &counted, counted - 1);
    return true;
}

void loop_retry(struct loop *loop, struct request_slot *slot, int64_t deadline)
{
    const struct fuse_in_header *request = &slot->request;
    bool awaited = wants_answer(request) && is_awaited(loop, request);
    if ((awaited || !wants_answer(request)) && slot->retries < RETRIES_MAX &&
        retry_alone(loop, slot, deadline))
        return;
    if (awaited && answer(loop, request->unique, EIO)) {
        fprintf(stderr, "a request of process %u (FUSE opcode %u) cannot be served, and gets EIO\n",
                request->pid, request->opcode);
        slots_finish(loop->parts.slots, slot);
    }
    slots_give_back(loop->parts.slots, slot);
}

int loop_start(struct loop *loop)
{
    LOCKED(&loop->lock);
    int r = recruit(loop);
    return r < 0 ? fail_cause(r, "cannot start a thread for the mount") : 0;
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
