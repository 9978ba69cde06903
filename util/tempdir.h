/* Temporary directories in a store, for programs that need files. Each is locked while it is in
 * use, so that those of killed processes can be told and removed. */
#pragma once

#include "util/buf.h"

struct tempdir {
    char *path; /* NULL before tempdir_make */
    int fd;
};

int tempdir_make(const char *store, struct tempdir *out);
/* Makes a regular file or a symbolic link, by `mode`, and the directories above it. */
int tempdir_write(const struct tempdir *tempdir, const char *path, uint32_t mode,
                  const struct buf *bytes);
/* Removes it, with all that it holds. */
void tempdir_drop(struct tempdir *tempdir);
/* Removes those that nobody uses. */
void tempdir_sweep(int store);
