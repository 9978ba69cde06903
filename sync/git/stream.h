/* git's output, a record at a time, where all of it would be too much to hold. */
#pragma once

#include <stdio.h>

#include "sync/git/repo.h"

/* Zero is a stream that has not started. */
struct git_stream {
    struct process child;
    FILE *out;
    int err;
    char *command;
    char *record; /* the last one read, without its separator */
    size_t len, room;
};

/* Takes call->args, call->env and call->input. Up to a megabyte of output can wait unread. */
int git_stream_start(struct git_stream *stream, const struct repo *repo,
                     const struct git_call *call);
/* False at the end. */
bool git_stream_next(struct git_stream *stream, char separator);
/* After the last record: an error, with git's words, unless git succeeded. */
int git_stream_finish(struct git_stream *stream);
void git_stream_drop(struct git_stream *stream);

/* An unnamed file in memory with these bytes, to be read from its start. */
int memory_file(const void *data, size_t len);

/* Asks for the sizes of objects, given as one id a line. */
int git_sizes_start(struct git_stream *stream, const struct repo *repo, const struct buf *ids);
/* The next answer: -1 for an object that is missing, and after the last. */
int64_t git_sizes_next(struct git_stream *stream);

typedef int blob_fn(void *context, size_t index, int64_t size, const char *data);
/* Visits the objects in `ids` (one a line) in no order. `data` is NULL, and `size` -1, for one that
 * is missing; `data` is NULL too for one that is no blob or is larger than `limit`. */
int git_each_blob(const struct repo *repo, size_t id_len, const struct buf *ids, size_t limit,
                  blob_fn *visit, void *context);
