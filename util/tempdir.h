/* A temporary directory in the store, for programs that need files. It never holds a secret. */
#pragma once

#include "sync/git/repo.h"

struct tempdir {
    char *path; /* NULL before scratch_make */
    int fd;
};

int tempdir_make(const struct repo *repo, struct tempdir *out);
/* Makes a regular file or a symbolic link, by `mode`, and the directories above it. */
int tempdir_write(const struct tempdir *tempdir, const char *path, uint32_t mode,
                  const struct buf *bytes);
/* Removes it, with all that it holds. */
void tempdir_drop(struct tempdir *tempdir);
