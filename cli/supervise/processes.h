/* What the processes of a sandbox are doing, as the host's /proc shows it. */
#pragma once

#include <sys/types.h>

#include "util/map.h"

/* A process order is greater for a process that was started later. This is that of the present. */
uint64_t process_order_now(void);

/* Zero is empty. */
struct census {
    struct map foreign; /* the numbers of processes outside the sandbox, which are read only once */
    uint64_t newest;    /* the order of the youngest child of the agent */
    int64_t cpu;        /* the nanoseconds that the agent itself has used */
};

/* The agent is the sandbox's command, and those below it that have the same stdin, as a program
 * has that its launcher starts. What its other children start in turn is their own affair. */
void census_take(struct census *census, pid_t init);
void census_drop(struct census *census);
