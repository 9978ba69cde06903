/* One command on another machine, from start to end.
 *
 *   this process       stands in for the command, as for one here: signals, terminal, status
 *     the proxy        as for one here
 *     the relay        takes the part of the sandbox's first process (relay.h)
 *       the transport  ssh, kubectl or the user's own ── the far side (sandbox/far/) */
#pragma once

#include "client/workspace.h"
#include "sandbox/launch/launch.h"
#include "sandbox/remote/target.h"

struct remote_launch {
    const struct launch *launch; /* whose layout has only the files that wsfs writes */
    const struct remote_target *target;
    const struct workspace *workspace; /* mounted */
    const char *top;                   /* the working tree's path */
    const char *label;                 /* for its steps */
    const struct strings *home_roots;  /* what of the private home goes along, and comes back */
    uint64_t quota;
    bool is_trial; /* nothing of it is wanted afterwards */
};

/* As launch_run. It also fails if work has stayed on the far side, and says where. */
int remote_run(const struct remote_launch *job, int *exec_error);

/* Begins a run there, in a place of its own, and removes that again. Appends what it found. */
int remote_probe(const char *store, const char *top, const struct config *config,
                 const struct remote_target *target, void (*say)(const char *format, ...),
                 struct buf *out);
