/* Mounts that are held by descriptor, and so can be carried from one namespace to another. For a
 * process that is privileged in the sandbox's user namespace. Nothing here leaves a message. */
#pragma once

#include "util/base.h"

/* A copy of the tree of mounts at a path, which is followed through no link. */
int graft_copy(const char *path);
int graft_make_read_only(int tree);
/* Mounts it at such a path. */
int graft_attach(int tree, const char *path);
/* A new filesystem. `options` are NAME=VALUE or NAME, and end with NULL. */
int graft_new(const char *type, const char *const *options);
