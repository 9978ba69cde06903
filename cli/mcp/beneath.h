/* Paths that an agent chose, resolved without ever leaving its workspace. */
#pragma once

#include "util/buf.h"

struct beneath {
    int top;
    /* Absolute names for the top: its mount, and where it stands in the sandbox. */
    const char *names[2];
};

/* Follows symbolic links and "..", and gives the path from the top that is left, for io_open. It
 * need not exist. -EXDEV if it leads outside. The caller owns *out. */
int beneath_resolve(const struct beneath *root, const char *path, char **out);
