/* How files cross LANE_FILES, as frames (util/frame.h). Home asks, and the far side answers:
 *
 *   home                              far
 *   ASK_LIST tree roots..., BUCKETS   BUCKETS, VERSION..., DONE: what it has of home's files, in
 *                                       the buckets whose sums differ
 *   ASK_CHANGES tree scope            FILE..., TROUBLE..., DONE: what has changed there
 *     then VERSION..., DONE: which of those home has taken
 *   ASK_TAKE tree, FILE..., DONE      TROUBLE..., DONE: which it has not taken
 *
 * A stamp is a hash of a file's type, mode, size and times; 0 stands for no file. A version is the
 * stamp at home. The far side keeps both for each path, and so each side can tell whether the other
 * has seen its file. Whatever is lost on the way is found again by the next comparison. */
#pragma once

#include <sys/stat.h>

#include "util/frame.h"

enum file_frame {
    FILES_ASK_LIST,
    FILES_ASK_CHANGES,
    FILES_ASK_TAKE,
    FILES_FILE,    /* a struct file_head; for a regular file, DATA... and TAIL follow */
    FILES_DATA,    /* an offset and bytes. What lies between two is a hole. */
    FILES_TAIL,    /* whether the file could be read, and stayed the same meanwhile */
    FILES_VERSION, /* a path and a version */
    FILES_TROUBLE, /* a path and an errno. EBUSY: it has changed there too. */
    FILES_FAILED,  /* a text, which ends the stream */
    FILES_DONE,
    FILES_BUCKETS, /* from home, the sum of each; from afar, a byte for each: whether it agrees */
    FILES_KINDS,
};

enum change_scope {
    CHANGES_NEW,   /* not those that home has declined, unless they have changed again */
    CHANGES_AGAIN, /* those too */
    CHANGES_LAST,  /* also large files that are still being written */
};

enum file_tree {
    TREE_WORKSPACE,
    TREE_HOME, /* the private home: only its roots, which hold the agent's set-up */
    TREES,
};

enum {
    FILE_PIECE = 256 << 10,
    /* A stamp that no file has. */
    STAMP_UNKNOWN = 1,
    VERSION_BUCKETS = 1024,
};

/* How the name begins under which a file is written until it is whole. */
#define INCOMING_NAME ".wsfs-incoming"

struct file_head {
    char *path;
    uint32_t mode; /* 0 if it is gone */
    struct timespec mtime;
    uint64_t size;
    uint64_t version; /* from home: the file's. From afar: the one that was changed. */
    char *target;     /* of a link */
};

struct file_stream {
    int fd;
    struct inbox inbox;
    struct buf frame, queued;
    int error; /* the first failure to send or receive */
};

void file_stream_drop(struct file_stream *stream);
void file_head_drop(struct file_head *head);

/* Begins a frame, whose fields go to the result. It is sent with the next ones, and at the latest
 * before anything is received. */
struct buf *files_put(struct file_stream *stream, enum file_frame kind);
void files_put_head(struct file_stream *stream, const struct file_head *head);
void files_put_data(struct file_stream *stream, uint64_t offset, const void *data, size_t len);
/* VERSION or TROUBLE. */
void files_put_fact(struct file_stream *stream, enum file_frame kind, const char *path,
                    uint64_t number);
/* Sends a whole file beneath `root`. Returns 1, or 0 if its stamp is not `stamp` throughout. */
int files_put_file(struct file_stream *stream, int root, const char *path, uint64_t stamp,
                   uint64_t version);
int files_flush(struct file_stream *stream);

/* Returns the next frame's kind. The fields are good until the next call. */
int files_get(struct file_stream *stream, struct wire *fields);
/* These check all that they read, and give -EPROTO with what is wrong. */
int files_get_head(struct wire *fields, struct file_head *out);
int files_get_fact(struct wire *fields, const char **path, uint64_t *number);

typedef int file_piece_fn(void *context, uint64_t offset, const char *data, size_t len);
/* Reads a regular file's frames to their end, also after `take` has failed or where it is NULL.
 * Returns that failure, or 1 if the file is whole, else 0. */
int files_get_contents(struct file_stream *stream, uint64_t size, file_piece_fn *take,
                       void *context);
/* Feeds all but the holes of an open file to `take`. */
int file_read_pieces(int fd, uint64_t size, file_piece_fn *take, void *context);

uint64_t file_stamp(uint32_t mode, uint64_t size, struct timespec mtime, struct timespec ctime);
/* 0 for what is no file, directory or link. */
uint64_t file_stamp_of(const struct stat *st);
/* The permissions that a copy gets. Its owner can always write in a directory. */
mode_t file_permissions(uint32_t mode);

/* Which of VERSION_BUCKETS a path falls into. */
size_t version_bucket(const char *path);
/* Adds to that bucket's sum, so that two sides can compare their lists without sending them. */
void version_sums_add(uint64_t *sums, const char *path, uint64_t version);
