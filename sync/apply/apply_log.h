/* The record that makes a merge into the working tree all or nothing. It lies in DESK, beside the
 * store and not in it, because staged files hold real secrets.
 *
 * 1. The intent is written with no moves, and names the staging directories.
 * 2. Every new file is written there and synced. The intent is replaced by one with the moves.
 * 3. Each move is a rename. What it displaces goes to the staging directory, so nothing is lost,
 *    and where each file is tells how far the moves got.
 * 4. If all that was displaced is what the plan saw, the intent's first byte commits it.
 * 5. The base moves, the staging directories go, and last the intent.
 *
 * Before 4 the next command rolls back, and after it finishes. Both can be interrupted again. */
#pragma once

#include <sys/stat.h>

#include "sync/git/repo.h"

#define DESK "wsfs-merge" /* in the working tree's git directory */
#define DESK_INTENT "intent"
#define DESK_STAGE "stage"

/* Tells one version of a file from another, and survives a rename. All zero for no file. */
struct file_version {
    uint64_t number, size, seconds, nanoseconds;
};

/* Stored: never renumber one. */
enum move_kind {
    MOVE_REMOVE,
    MOVE_REMOVE_DIR,
    MOVE_MAKE_DIR,
    MOVE_PUT,
};

struct move {
    enum move_kind kind;
    char *path;
    uint32_t mode; /* of a directory that is removed */
    size_t stage;
    struct file_version seen, staged;
};

struct intent {
    const struct repo *repo;
    int desk, top; /* borrowed: DESK and the working tree */
    uint64_t id;
    char *what; /* "merge of 'a'" */
    bool committed;
    /* A rename cannot leave its filesystem. "" is DESK_STAGE; any other is in the working tree. */
    struct strings stages;
    VEC(struct move) moves;
};

int intent_write(const struct intent *intent);
/* Needs repo, desk and top. -ENOENT if there is none. */
int intent_read(struct intent *intent);
int intent_commit(struct intent *intent);
/* Removes the staging directories and the intent. */
int intent_remove(const struct intent *intent);
void intent_drop(struct intent *intent);

/* Makes the directory if need be, and returns a descriptor. */
int intent_open_stage(const struct intent *intent, size_t stage);

struct file_version file_version_of(const struct stat *st);
bool file_version_equal(const struct file_version *a, const struct file_version *b);
