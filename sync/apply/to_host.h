/* Applying a plan to the working tree on the host, all or nothing: see apply_log.h. */
#pragma once

#include "sync/apply/last_merge.h"
#include "sync/apply/merge_lock.h"
#include "sync/diff/changeset.h"

/* A file that the views show with placeholders. */
struct real_file {
    struct file_version seen; /* the host's own entry, which may be a link to what the views show */
    struct buf text;          /* what to write instead of the view's contents */
    struct buf old;
    bool keep; /* `old` has secrets that `text` lacks, so a revert will need it */
};

/* From a path to its struct real_file, which it owns. */
struct real_files {
    struct map paths;
};

struct real_file *real_files_add(struct real_files *files, const char *path);
void real_files_drop(struct real_files *files);
/* Adds, as `old`, the files that the merge with this id kept. */
int real_files_load_kept(const struct merge_lock *lock, uint64_t id, struct real_files *out);

struct host_change {
    const char *what;            /* "merge of 'a'" */
    const struct changeset *set; /* from a scan of the working tree to the result */
    const struct real_files *real;
    struct last_merge *record; /* gets its id here */
};

int apply_to_host(const struct merge_lock *lock, const struct host_change *change);
