#include "daemon/custody.h"

#include <poll.h>
#include <signal.h>
#include <stdatomic.h>

#include "client/protocol.h"
#include "util/error.h"
#include "util/thread.h"

enum {
    END_WAIT_MS = 5000
};

struct custody {
    const char *store;
    atomic_bool has_answered;

    pthread_mutex_t lock; /* over the rest */
    struct holdings holdings;
    struct process keeper; /* this daemon's child, or its parent */
};

struct custody *custody_new(const char *store)
{
    struct custody *custody = xmalloc(sizeof *custody);
    *custody =
        (struct custody){ store, .lock = PTHREAD_MUTEX_INITIALIZER, .keeper = { 0, -1, -1, -1 } };
    return custody;
}

int custody_inherit(const char *store, struct custody **out)
{
    struct custody *custody = *out = custody_new(store);
    custody->keeper.in = holdings_inherit(&custody->holdings, &custody->keeper.pid);
    holdings_set(&custody->holdings, holding_key(HELD_NEXT_PROGRAM, 0), -1);
    return MIN(custody->keeper.in, 0);
}

/* The socket stays open until the process has ended, since the keeper takes it for that. */
void custody_free(struct custody *custody)
{
    if (custody)
        holdings_drop(&custody->holdings);
    free(custody);
}

/* A keeper that has died gets a successor, and that gets everything. */
static void tell(struct custody *custody, enum word_kind kind, uint64_t key, int fd)
{
    KEEP_ERROR;
    if (custody->keeper.in >= 0 && word_send(custody->keeper.in, kind, key, fd) < 0)
        kill(custody->keeper.pid, SIGKILL);
}

int custody_hold(struct custody *custody, enum holding_kind kind, uint64_t number, int fd)
{
    TRY(fd);
    LOCKED(&custody->lock);
    tell(custody, WORD_HOLD, holding_key(kind, number), fd);
    holdings_set(&custody->holdings, holding_key(kind, number), fd);
    return fd;
}

void custody_release(struct custody *custody, enum holding_kind kind, uint64_t number)
{
    LOCKED(&custody->lock);
    tell(custody, WORD_HOLD, holding_key(kind, number), -1);
    holdings_set(&custody->holdings, holding_key(kind, number), -1);
}

int custody_find(struct custody *custody, enum holding_kind kind, uint64_t number)
{
    LOCKED(&custody->lock);
    return holdings_find(&custody->holdings, holding_key(kind, number));
}

struct held_numbers custody_list(struct custody *custody, enum holding_kind kind)
{
    struct held_numbers numbers = { 0 };
    uint64_t first = holding_key(kind, 0), end = holding_key(kind + 1, 0);
    LOCKED(&custody->lock);
    for (size_t i = 0; i < custody->holdings.fds.room; i++) {
        uint64_t key = custody->holdings.fds.slots[i].key;
        if (key >= first && key < end)
            VEC_PUSH(&numbers, key - first);
    }
    return numbers;
}

void custody_note_answer(struct custody *custody)
{
    if (custody->has_answered)
        return;
    LOCKED(&custody->lock);
    tell(custody, WORD_ANSWERED, 0, -1);
    custody->has_answered = true;
}

pid_t custody_keeper(struct custody *custody)
{
    LOCKED(&custody->lock);
    return custody->keeper.pid;
}

int custody_lifeline(struct custody *custody)
{
    LOCKED(&custody->lock);
    return custody->keeper.in;
}

/* Closing the socket would only make it start another daemon. */
static void end_keeper(struct custody *custody)
{
    struct pollfd end = { custody->keeper.in, POLLIN, 0 };
    if (!custody->keeper.pid)
        return;
    if (poll(&end, 1, 0) == 0 && kill(custody->keeper.pid, SIGKILL) == 0)
        poll(&end, 1, END_WAIT_MS);
    KEEP_ERROR;
    process_wait(&custody->keeper); /* fails for a parent */
}

int custody_start_keeper(struct custody *custody)
{
    LOCKED(&custody->lock);
    end_keeper(custody);
    return holdings_pass(&custody->holdings, holding_key(HELD_PROGRAM, 0), DAEMON_KEEPER,
                         custody->store, &custody->keeper);
}

void custody_end_keeper(struct custody *custody)
{
    LOCKED(&custody->lock);
    end_keeper(custody);
}
