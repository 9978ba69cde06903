/* Home's side of sandbox/link/files.h. One thread at a time. */
#pragma once

#include "client/view.h"
#include "sandbox/link/files.h"
#include "sandbox/link/tree_walk.h"
#include "sandbox/remote/steps.h"
#include "util/map.h"

struct synced_tree {
    int root;
    struct strings roots;
    struct map versions; /* that the far side has, by path, as uint64_t */
};

/* Files that something has happened to, for a message. */
struct named_files {
    size_t count;
    struct strings first;
};

struct file_sync {
    struct file_stream stream;
    struct synced_tree trees[TREES];
    struct far_steps *steps;
    bool writes_in_place; /* --writable would refuse a temporary name */
    uint64_t quota;       /* or 0 */
    int staging;          /* an empty file, for what has not wholly arrived */

    struct view *compared; /* the workspace when it was last compared, or NULL */
    struct map pending;    /* its paths that are to be compared again all the same */

    struct named_files conflicts, unreadable;
    /* Of the last pull: what --writable keeps there, and what else has stayed. */
    struct named_files refused, stuck;
    bool may_mend;   /* one of those met no limit of the workspace's, so a second try may take it */
    char *far_fault; /* the latest failure of the far side to write, or NULL */
    uint64_t home_bytes; /* that have come for the private home */
    size_t receipts;     /* files that all pulls have taken */
    size_t written;      /* those of them that were new here */
};

/* A tree's files, listed to be sent. */
struct push;

/* It needs no far side yet. */
int file_sync_list(struct file_sync *sync, enum file_tree id, struct push **out);
/* Has the far side go through its own files. */
int file_sync_announce(struct file_sync *sync, enum file_tree id);
/* After both: brings home what an earlier run has left, and then gives the far side all that it
 * lacks. */
int file_sync_begin(struct push *push);
bool push_can_read(const struct push *push);
void push_free(struct push *push);
int file_sync_pull(struct file_sync *sync, enum file_tree id, enum change_scope scope);
/* Sends the workspace's changes since the last time. */
int file_sync_push(struct file_sync *sync);
/* After any failure but the stream's, so that the next call reaches the daemon anew. */
void file_sync_recover(struct file_sync *sync);
void file_sync_drop(struct file_sync *sync);

void named_files_add(struct named_files *files, const char *path, const char *remark);
/* "a (why), b (why) and 3 more". The caller owns it. */
char *named_files_describe(const struct named_files *files);

/* For push.c. A version of 0 removes the path. */
void synced_tree_note(struct synced_tree *tree, const char *path, uint64_t version);
void synced_tree_forget(struct synced_tree *tree);
/* Ends the stream for an error, or for a kind of frame that is out of turn. */
int file_sync_reject(struct file_sync *sync, int code);
/* Bounds a list from afar. */
int file_sync_count_name(struct file_sync *sync, const char *path, size_t *total);

/* arrive.c */
/* Reads the rest of the file whose head has come, and writes it. *version is then the one that the
 * far side has. */
int file_sync_arrive(struct file_sync *sync, enum file_tree tree, const struct file_head *head,
                     uint64_t *version);
