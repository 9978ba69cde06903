/* The far command. It runs under the same first process as in a sandbox at home
 * (sandbox/guest/init.h), and its stdin, stdout, stderr and terminal are lanes. */
#pragma once

#include "sandbox/guest/channel.h"
#include "sandbox/link/control.h"
#include "sandbox/link/mux.h"
#include "util/process.h"

struct far_command {
    struct process init;
    int channel; /* to that; -1 once all its processes are gone */
    int master, slave;
    bool is_terminal[3], joins_outputs;
    int status; /* as from waitpid */
};

#define FAR_COMMAND_EMPTY \
    { \
        .channel = -1, .master = -1, .slave = -1 \
    }

/* `own` stands for SANDBOX_OWN. */
int far_command_prepare(struct far_command *command, const char *own,
                        const struct far_setup *setup);
int far_command_obey(struct far_command *command, struct mux *mux, struct message *order);
/* Passes on what its channel has. MESSAGE_EXITED waits until no process is left that could write.
 */
int far_command_report(struct far_command *command, int control);
/* Returns once its processes are gone. */
void far_command_end(struct far_command *command);
