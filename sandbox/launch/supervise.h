/* Stands in for the command on the host: its signals, its terminal, its stops and its end. */
#pragma once

#include <signal.h>

#include "sandbox/guest/channel.h"
#include "sandbox/launch/stdin_pipe.h"
#include "sandbox/launch/terminal.h"

struct supervisor {
    struct terminal terminal;
    struct stdin_pipe input;
    int signals;
    sigset_t mask; /* from before */
    bool asked_to_stop;
    /* If set, it sees each message from the sandbox. */
    int (*on_report)(void *context, const struct message *report);
    void *context;
};

/* `stdin_only` is as for terminal_find. Drop it even after a failure. */
int supervisor_open(struct supervisor *supervisor, bool stdin_only);
/* From here on signals wait for the command, and helper processes are born deaf to them. */
int supervisor_hold_signals(struct supervisor *supervisor);
/* Returns the command's status, as from waitpid, once the sandbox's channel closes. The sandbox is
 * told to end when `lifeline`, unless it is -1, is readable or hung up. */
int supervisor_wait(struct supervisor *supervisor, int channel, int lifeline);
void supervisor_drop(struct supervisor *supervisor);
