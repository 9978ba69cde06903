/* An image as a sandbox's root. It is unpacked once, into STORE/images/ID, where ID is its digest
 * or tells the state of its tar. Nothing writes there afterwards: a run has an overlay of its own.
 */
#pragma once

#include <sys/types.h>

#include "util/buf.h"

/* Zero is empty. */
struct image {
    char *root;
    int lock; /* on it, against `gc` */
    struct strings env;
    char *user; /* USER[:GROUP], by name or number; NULL for the caller's own numbers */
};

/* `name` is the path of a tar of a root filesystem, or an image of podman's or Docker's. */
int image_open(const char *store, const char *name, void (*say)(const char *format, ...),
               struct image *out);
void image_drop(struct image *image);
/* Whether a name stands for a tar. */
bool image_is_file(const char *name);

/* Keeps it for the workspace with this id, in the place of the one that it had. */
int image_keep(const struct image *image, const char *store, uint64_t id);
/* Removes the roots that no run uses, and none of these workspaces keeps. Returns how many. */
int images_collect(const char *store, const struct numbers *ids);
