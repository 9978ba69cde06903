/* Where a path leads inside a tree, by "..", and by symbolic links. */
#pragma once

#include "util/buf.h"

struct follow_tree {
    const char *const *tops; /* the absolute paths of its top, ending with NULL; or NULL */
    /* Returns the mode at a path, or 0, and appends a link's target. NULL if there are none. */
    int (*look_up)(void *context, const char *path, struct buf *target);
    void *context;
};

/* Moves `at`, a path from the top that holds no link, along `path`. What is missing is passed
 * through. -EXDEV if that leads out of the tree, and -ELOOP after as many links as the kernel
 * follows. It leaves no message. */
int follow_path(const struct follow_tree *tree, struct buf *at, const char *path);
