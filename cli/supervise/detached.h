/* A workspace's detached run, for those who come later. None of this needs the daemon.
 *
 * In STORE/private/ID:
 *   detached  locked from before the run starts until its output is saved; then its exit status
 *   output    what its terminal held at the end, as plain text
 *   tmux      a link to the socket of its terminal */
#pragma once

#include "util/buf.h"

enum {
    DETACHED_SEND_MAX = 1 << 20
};

/* Returns 1 if the workspace has a detached run that is live, else 0. It waits for one that is just
 * starting or ending, so after a 0 the output is saved and the terminal gone. */
int detached_is_live(const char *store, uint64_t id);
/* Pastes the text and presses Enter; -ESRCH if there is no live detached run. Control characters
 * other than line breaks and tabs are typed as visible escapes. */
int detached_send(const char *store, uint64_t id, const char *text);
/* As runs_end, and it also waits until the runs have left their status and output. */
int detached_end_runs(const char *store, uint64_t id, int64_t grace);
/* Appends what the last one left; -ENOENT if there was none. *exit_status is PULSE_NO_STATUS if it
 * is not known. */
int detached_read_remains(const char *store, uint64_t id, struct buf *output, int *exit_status);

/* For the run's own side. The descriptor holds the lock: -EBUSY if another does. */
int detached_claim(const char *store, uint64_t id);
/* `dir` is the private directory. */
int detached_save_remains(const char *dir, int claim, const struct buf *output, int exit_status);
