/* A file on stdin reaches the command through a pipe. Given the descriptor itself, the command
 * could open the host's file anew through /proc, for writing. */
#pragma once

#include <sys/types.h>

#include "util/base.h"

struct feed {
    int theirs; /* the command's stdin; -1 if it can have the real one */
    int ours;   /* wait until it takes more; -1 when all is written */
    off_t offset;
};

#define FEED_EMPTY ((struct feed){ -1, -1, 0 })

int feed_open(struct feed *feed);
void feed_pump(struct feed *feed);
/* Leaves stdin where the command stopped reading, as a shell's loop expects. */
void feed_drop(struct feed *feed);
