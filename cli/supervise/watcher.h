/* A process beside a run that tells when its agent has come to rest, and notifies. It outlives a
 * wsfs process that is killed, to tell of that too. */
#pragma once

#include "cli/supervise/pulse.h"
#include "client/workspace.h"
#include "sync/git/repo.h"

struct watcher_spec {
    const struct repo *repo;
    const struct workspace *workspace;
    struct pulse *pulse;
    const char *notify; /* the user's command, or NULL */
};

/* For a process with one thread, whose stdin is the run's. The watcher ends once `out->in` is
 * closed. Where there is nothing to watch for, `out` stays zero. */
int watcher_start(const struct watcher_spec *spec, struct process *out);
/* Closes that, and does not wait. */
void watcher_drop(struct process *watcher);
