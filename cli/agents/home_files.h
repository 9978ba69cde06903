/* Files that wsfs puts into a workspace's private home before a run. The agent controls that home,
 * so no link in it is followed. */
#pragma once

#include "util/buf.h"

struct home_file {
    char *path; /* relative to the home */
    struct buf contents;
};

/* Zero is empty. */
struct home_files {
    struct home_file *items;
    size_t count, room;
};

/* Copies both. */
void home_files_add(struct home_files *files, const char *path, const char *text);
/* `id` is the workspace's. A file that cannot be written is left out, with a warning. */
int home_files_install(const struct home_files *files, const char *store, uint64_t id,
                       struct strings *warnings);
void home_files_drop(struct home_files *list);
