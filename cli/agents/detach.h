/* How `run --detach` gets from the user's terminal into tmux.
 *
 *   wsfs run -d ─▶ tmux ─▶ wsfs detached-pane ─▶ wsfs detached-run
 *
 * tmux knows only the second. The first hands that the environment and the command line over a
 * socket, so neither is ever in a file, in a process's arguments or in tmux. The second stays to
 * save the output, however the third ends. */
#pragma once

#include "cli/cli.h"

/* Starts the `run` that `cli` describes. Returns 0 once its command runs; or else says why it does
 * not, and returns the exit status that `run` would have had. */
int detach_start(const struct cli *cli, const struct workspace *workspace);

/* In the third process: reads that `run` into an empty `out`, which borrows from `words`, and
 * enters its directory. */
int detach_receive(struct strings *words, struct cli *out);
/* Lets the first one return. */
void detach_report_start(void);
