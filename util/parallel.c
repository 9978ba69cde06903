#include "util/parallel.h"

#include <sched.h>
#include <stdatomic.h>

#include "util/error.h"
#include "util/thread.h"

enum {
    THREADS_MAX = 8
};

struct loop {
    parallel_fn *run;
    void *context;
    size_t count;
    atomic_size_t next;
    atomic_int error;
    char *message; /* belongs to the thread that set `error` */
};

static void *work(void *context)
{
    struct loop *loop = context;
    for (size_t index; !loop->error && (index = loop->next++) < loop->count;) {
        int r = loop->run(loop->context, index), none = 0;
        if (r < 0 && atomic_compare_exchange_strong(&loop->error, &none, r))
            loop->message = xstrdup(error_text(r));
    }
    return NULL;
}

static size_t processors(void)
{
    cpu_set_t set;
    return sched_getaffinity(0, sizeof set, &set) == 0 ? (size_t)CPU_COUNT(&set) : 1;
}

int parallel_each(size_t count, size_t grain, parallel_fn *run, void *context)
{
    struct loop loop = { .run = run, .context = context, .count = count };
    size_t wanted = MIN(count / grain, THREADS_MAX), started = 0;
    if (wanted > 1)
        wanted = MIN(wanted, processors());
    pthread_t threads[THREADS_MAX];
    while (started + 1 < wanted && thread_start(&threads[started], "scan", work, &loop) == 0)
        started++;
    work(&loop);
    while (started)
        pthread_join(threads[--started], NULL);
    AUTO(mem) char *message = loop.message;
    return loop.error ? fail(loop.error, "%s", message) : 0;
}
