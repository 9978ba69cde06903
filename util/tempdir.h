/* A temporary directory in the store, for programs that need files. It never holds a secret. */
#pragma once

#include "sync/git/repo.h"

struct scratch {
    char *path; /* NULL before scratch_make */
    int fd;
};

int scratch_make(const struct repo *repo, struct scratch *out);
/* Makes a regular file or a symbolic link, by `mode`, and the directories above it. */
int scratch_write(const struct scratch *scratch, const char *path, uint32_t mode,
                  const struct buf *bytes);
/* Removes it, with all that it holds. */
void scratch_drop(struct scratch *scratch);
