/* Files that wsfs puts into a workspace's private home before a run. The agent controls that home,
 * so no link in it is followed.
 *
 * A file is written when what wsfs has for it changes, or it is missing. Until then the agent's
 * changes to it stay, and then they are kept under another name. */
#pragma once

#include "cli/setup/sieve.h"

enum home_kind {
    HOME_TEXT,
    HOME_LINK, /* to `contents` */
    HOME_COPY, /* of `source`, through the sieve */
    HOME_KEYS, /* a JSON object, which is merged into the file's at each run */
};

struct home_file {
    enum home_kind kind;
    char *path; /* relative to the home */
    struct buf contents;
    /* For a copy, which is not read while its stamp stays the same. 0 is no stamp. */
    char *source;
    char *alias; /* as for sieve_pass */
    uint64_t stamp;
    bool is_program;
};

/* Zero is empty. */
struct home_files {
    struct home_file *items;
    size_t count, room;
    /* At and under these patterns, what an earlier run put there and is not listed now is taken
     * back.
     */
    struct strings claims;
    struct sieve *sieve;
};

/* Both copy their texts. Of two files with one path the first counts. */
void home_files_add(struct home_files *files, const char *path, const char *text);
void home_files_add_as(struct home_files *files, enum home_kind kind, const char *path,
                       const char *text);
/* `id` is the workspace's. A file that cannot be written is left out, with a warning. */
int home_files_install(const struct home_files *files, const char *store, uint64_t id,
                       struct strings *warnings);
void home_files_drop(struct home_files *files);
