#include "util/thread.h"

#include <signal.h>

#include "util/error.h"

static __thread void (*block_hook)(void *);
static __thread void *block_context;

#ifdef CHECK_LOCKS
static __thread struct {
    const void *lock;
    enum lock_rank rank;
} holding[16];
static __thread size_t held;

static size_t place_of(const void *lock)
{
    size_t at = 0;
    while (at < held && holding[at].lock != lock)
        at++;
    assert(at < held && "this thread must hold the lock");
    return at;
}

void assert_locked(const void *lock)
{
    place_of(lock);
}

void assert_unlocked(enum lock_rank from)
{
    for (size_t i = 0; i < held; i++)
        assert(holding[i].rank < from && "this thread must not hold such a lock here");
}

void lock_note_taking(const void *lock, enum lock_rank rank)
{
    if (rank != RANK_NONE)
        assert_unlocked(rank);
    assert(held < COUNT(holding));
    holding[held].lock = lock;
    holding[held++].rank = rank;
}

void lock_note_release(const void *lock)
{
    size_t at = place_of(lock);
    holding[at] = holding[--held];
}
#endif

static int64_t read_clock(clockid_t clock)
{
    struct timespec now = { 0 };
    clock_gettime(clock, &now);
    return now.tv_sec * SECOND + now.tv_nsec;
}

int64_t clock_wall(void)
{
    return read_clock(CLOCK_REALTIME);
}

int64_t clock_steady(void)
{
    return read_clock(CLOCK_MONOTONIC);
}

bool thread_wait_until(pthread_cond_t *cond, pthread_mutex_t *mutex, int64_t deadline)
{
    struct timespec until = { deadline / SECOND, deadline % SECOND };
    return pthread_cond_clockwait(cond, mutex, CLOCK_MONOTONIC, &until) != ETIMEDOUT;
}

struct start {
    const char *name;
    void *(*run)(void *);
    void *context;
    bool unowned;
};

/* A thread that nobody owns is joined by the next such thread to end, or by thread_await_unowned.
 */
static struct {
    pthread_mutex_t lock;
    pthread_cond_t change;
    size_t running;
    bool has_last;
    pthread_t last;
} unowned = { PTHREAD_MUTEX_INITIALIZER, PTHREAD_COND_INITIALIZER };

static void join_last(void)
{
    assert_locked(&unowned.lock);
    if (unowned.has_last)
        pthread_join(unowned.last, NULL);
    unowned.has_last = false;
}

static void retire(void)
{
    LOCKED(&unowned.lock);
    join_last();
    unowned.last = pthread_self();
    unowned.has_last = true;
    unowned.running--;
    pthread_cond_broadcast(&unowned.change);
}

void thread_await_unowned(int64_t patience)
{
    int64_t deadline = clock_steady() + patience;
    LOCKED(&unowned.lock);
    while (unowned.running && thread_wait_until(&unowned.change, &unowned.lock, deadline))
        continue;
    join_last();
}

static void *begin(void *argument)
{
    struct start start = *(struct start *)argument;
    free(argument);
    pthread_setname_np(pthread_self(), start.name);
    void *result = start.run(start.context);
    if (start.unowned)
        retire();
    return result;
}

int thread_start(pthread_t *out, const char *name, void *(*run)(void *), void *context)
{
    struct start *start = xmemdup(&(struct start){ name, run, context, !out }, sizeof *start);
    sigset_t all, before;
    sigfillset(&all);
    pthread_sigmask(SIG_SETMASK, &all, &before);
    pthread_t thread;
    LOCKED(&unowned.lock);
    int r = pthread_create(&thread, NULL, begin, start);
    pthread_sigmask(SIG_SETMASK, &before, NULL);
    if (r) {
        free(start);
        return fail_bare(r);
    }
    if (out)
        *out = thread;
    else
        unowned.running++;
    return 0;
}

void thread_may_block(void)
{
    assert_unlocked(RANK_BARRIER);
    if (block_hook)
        block_hook(block_context);
}

void thread_on_block(void (*hook)(void *), void *context)
{
    block_hook = hook;
    block_context = context;
}
