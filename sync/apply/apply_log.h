/* The record that makes a merge into the working tree all or nothing. It lies in MERGE_DIR, beside
 * the store and not in it, because staged files hold real secrets.
 *
 * 1. The log is written with no moves, and names the staging directories.
 * 2. Every new file is written there and synced. The log is replaced by one with the moves.
 * 3. Each move is a rename. What it displaces goes to the staging directory, so nothing is lost,
 *    and where each file is tells how far the moves got.
 * 4. If all that was displaced is what the plan saw, the log's first byte commits it.
 * 5. The base moves, the staging directories go, and last the log.
 *
 * Before 4 the next command rolls back, and after it finishes. Both can be interrupted again. */
#pragma once

#include <sys/stat.h>

#include "sync/git/repo.h"

#define MERGE_DIR "wsfs-merge" /* in the working tree's git directory */
#define MERGE_DIR_LOG "intent"
#define MERGE_DIR_STAGE "stage"

/* Tells one version of a file from another, and survives a rename. All zero for no file. */
struct file_version {
    uint64_t number, size, seconds, nanoseconds;
};

/* Stored: never renumber one. */
enum rename_kind {
    APPLY_REMOVE,
    APPLY_REMOVE_DIR,
    APPLY_MAKE_DIR,
    APPLY_PUT,
};

struct apply_rename {
    enum rename_kind kind;
    char *path;
    uint32_t mode; /* of a directory that is removed */
    size_t stage;
    struct file_version seen, staged;
};

struct apply_log {
    const struct repo *repo;
    int dir, top; /* borrowed: MERGE_DIR and the working tree */
    uint64_t id;
    char *what; /* "merge of 'a'" */
    bool committed;
    /* A rename cannot leave its filesystem. "" is MERGE_DIR_STAGE; any other is in the working
     * tree. */
    struct strings stages;
    VEC(struct apply_rename) moves;
};

int apply_log_write(const struct apply_log *log);
/* Needs repo, dir and top. -ENOENT if there is none. */
int apply_log_read(struct apply_log *log);
int apply_log_commit(struct apply_log *log);
/* Removes the staging directories and the log. */
int apply_log_remove(const struct apply_log *log);
void apply_log_drop(struct apply_log *log);

/* Makes the directory if need be, and returns a descriptor. */
int apply_log_open_stage(const struct apply_log *log, size_t stage);

struct file_version file_version_of(const struct stat *st);
bool file_version_equal(const struct file_version *a, const struct file_version *b);
