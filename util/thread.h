/* Locks held for a scope, clocks, and notice of slow work. */
#pragma once

#include <pthread.h>
#include <time.h>

#include "util/base.h"

/* The lock order: a thread takes locks only downwards in this list. */
enum lock_rank {
    RANK_NONE, /* a plain mutex */
    RANK_CHANGE,
    RANK_GC,
    RANK_SCANNING,
    RANK_SURVEY,
    RANK_HISTORY,
    RANK_BUILDING,
    RANK_CHECKPOINT,
    RANK_COMMIT,
    RANK_BARRIER, /* from here on, never held across thread_may_block() */
    RANK_WORKSPACE,
    RANK_REGISTRY,
    RANK_SCANNER,
    RANK_WRITERS,
    RANK_MOUNT,
    RANK_SCRATCH_VOLUME,
    RANK_KEPT_VOLUME,
    RANK_STORE,
    RANK_LAST, /* no other ranked lock is taken under one of these */
};

struct lock {
    pthread_mutex_t mutex;
    _Atomic enum lock_rank rank;
};

#define LOCK_INIT(rank) \
    { \
        PTHREAD_MUTEX_INITIALIZER, rank \
    }

/* A build with the tests tracks each thread's locks, and aborts where a rule is broken. */
#ifdef CHECK_LOCKS
void lock_note_taking(const void *lock, enum lock_rank rank);
void lock_note_release(const void *lock);
void assert_locked(const void *lock);
/* That this thread holds no lock of this rank or a later one. */
void assert_unlocked(enum lock_rank from);
#else
#define lock_note_taking(lock, rank) ((void)0)
#define lock_note_release(lock) ((void)0)
#define assert_locked(lock) ((void)0)
#define assert_unlocked(from) ((void)0)
#endif

static inline pthread_mutex_t *mutex_hold(pthread_mutex_t *mutex)
{
    lock_note_taking(mutex, RANK_NONE);
    pthread_mutex_lock(mutex);
    return mutex;
}

static inline void mutex_drop(pthread_mutex_t **mutex)
{
    lock_note_release(*mutex);
    pthread_mutex_unlock(*mutex);
}

static inline pthread_mutex_t *lock_take(struct lock *lock)
{
    lock_note_taking(lock, lock->rank);
    pthread_mutex_lock(&lock->mutex);
    return &lock->mutex;
}

#define lock_release(lock) mutex_drop(&(pthread_mutex_t *){ &(lock)->mutex })

#define HOLD(any) _Generic((any), struct lock * : lock_take, default : mutex_hold)(any)
#define LOCKED_AS(line, lock) AUTO(mutex) UNUSED pthread_mutex_t *held_##line = HOLD(lock)
#define LOCKED_AT(line, lock) LOCKED_AS(line, lock)
/* Holds the lock, or the plain mutex, until the scope ends. */
#define LOCKED(lock) LOCKED_AT(__LINE__, lock)

#define MILLISECOND 1000000LL
#define SECOND 1000000000LL

/* Nanoseconds: since the epoch, and on a clock that never steps. */
int64_t clock_wall(void);
int64_t clock_steady(void);

/* Waits until clock_steady() reaches `deadline`; false if it has. */
bool thread_wait_until(pthread_cond_t *cond, pthread_mutex_t *mutex, int64_t deadline);
/* Starts a thread with every signal blocked. With `out` NULL nobody has to join it. */
int thread_start(pthread_t *out, const char *name, void *(*run)(void *), void *context);
/* Waits for those threads to be wholly gone: libraries clean up at exit what they still use. */
void thread_await_unowned(int64_t patience);

/* Call before anything that can take long (a sync, a child process, a wait). A thread that serves
 * a mount then hands its queue to another. Elsewhere it does nothing. */
void thread_may_block(void);
/* Sets what thread_may_block() calls on this thread. */
void thread_on_block(void (*hook)(void *), void *context);
