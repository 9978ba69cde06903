/* Commands that outlive the call which started them. Only the thread that reads the client's
 * messages starts and stops them; any may read their output. */
#pragma once

#include <pthread.h>

#include "cli/agents/job.h"

enum {
    BACKGROUND_RUNNING_MAX = 8,
    BACKGROUND_PIECE_MAX = 32 << 10,
};

/* Zero is empty. */
struct backgrounds {
    pthread_mutex_t lock; /* over the list, and what changes in its members */
    pthread_cond_t news;
    VEC(struct background *) list; /* oldest first; some have ended */
    uint32_t last_id;
};

/* Copies the job's workspace, argv and dir, and takes over the repository. `label` is for a list of
 * what runs. Returns the command's id. */
int background_start(struct backgrounds *all, struct repo *repo, const struct job *job,
                     const char *label);

struct background_reading {
    uint32_t id;
    bool latest;       /* pass over all but the last piece */
    uint32_t wait;     /* seconds, for output or the end, if there is neither yet */
    const int *cancel; /* as in struct job; a cancelled reading takes nothing */
};

/* Appends the next piece of output that has not been read, and a line on how the command is doing.
 * Returns 1 if it has ended in failure, else 0. */
int background_read(struct backgrounds *all, const struct background_reading *reading,
                    struct buf *out);
/* Returns once all its processes are gone. Its output can still be read. */
int background_stop(struct backgrounds *all, uint32_t id);
/* Stops them all. Nobody may be reading. */
void backgrounds_drop(struct backgrounds *all);
