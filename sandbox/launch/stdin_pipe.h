/* A file on stdin reaches the command through a pipe. Given the descriptor itself, the command
 * could open the host's file anew through /proc, for writing. */
#pragma once

#include <sys/types.h>

#include "util/base.h"

struct stdin_pipe {
    int theirs; /* the command's stdin; -1 if it can have the real one */
    int ours;   /* wait until it takes more; -1 when all is written */
    off_t offset;
};

#define STDIN_PIPE_EMPTY ((struct stdin_pipe){ -1, -1, 0 })

int stdin_pipe_open(struct stdin_pipe *input);
void stdin_pipe_pump(struct stdin_pipe *input);
/* Leaves stdin where the command stopped reading, as a shell's loop expects. */
void stdin_pipe_drop(struct stdin_pipe *input);
