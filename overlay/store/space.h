/* Room on the store's disk. Growth is refused while the journal still has room to record what was
 * accepted, and a reserve file is there for when something else fills the disk. */
#pragma once

#include <pthread.h>
#include <stdatomic.h>

#include "util/base.h"

/* The most that is accepted between two looks at the disk. */
enum {
    SPACE_ALLOWANCE_MAX = 4 << 20
};

struct space {
    int reserve;                   /* the owner closes it */
    uint64_t size;                 /* of the reserve, and of the margin that is kept besides */
    atomic_int_fast64_t allowance; /* what may be accepted before the disk is asked again */
    pthread_mutex_t lock;
    bool reserved;
};

/* On a full disk it spends the reserve. */
int space_open(int store, struct space *space);
/* -ENOSPC unless the disk can take `bytes` beside the `owed` that the journal has yet to write. */
int space_admit(struct space *space, uint64_t bytes, uint64_t owed);
/* Gives the reserve up. Growth is refused until it can be taken again. */
void space_spend_reserve(struct space *space);
