/* Running git on a repository: at the top of its working tree, with no hooks and no fsmonitor. A
 * git that is killed, or does not understand its arguments, is an error and never an answer. */
#pragma once

#include <stdio.h>

#include "sync/git/repo.h"

struct git_call {
    const char *const *args;
    const char *const *env; /* more NAME=VALUE, or NAME to remove one; or NULL */
    const struct buf *input;
    int in; /* if not 0, stands for `input`: a descriptor to lend, or PROCESS_PIPE */
    struct buf *out, *err;
};

/* Returns git's exit status. */
int repo_git_status(const struct repo *repo, const struct git_call *call);
/* Any status but 0 is an error, with git's own words as its message. */
int repo_git_call(const struct repo *repo, const struct git_call *call);
/* The same in short. `input` and `out` may be NULL. */
int repo_git(const struct repo *repo, const char *const *args, const struct buf *input,
             struct buf *out);
/* Appends the output, cut at each separator. */
int repo_git_list(const struct repo *repo, const char *const *args, const struct buf *input,
                  char separator, struct strings *out);
/* For a command that says no with status 1: returns 1 for yes and 0 for no. The answer is appended
 * without its line end. */
int repo_git_ask(const struct repo *repo, const char *const *args, struct buf *out);

/* Appends the id of the commit that a person means by `rev`; -ENOENT if there is none. */
int repo_resolve_commit(const struct repo *repo, const char *rev, struct buf *out);

/* git's output, a record at a time. Zero is a stream that has not started. */
struct git_stream {
    struct process child;
    FILE *out;
    int err;
    char *failure; /* "git log failed in DIR" */
    char *record;  /* the last one read, without its separator */
    size_t len, room;
};

/* call->out and call->err are not used. */
int git_stream_start(struct git_stream *stream, const struct repo *repo,
                     const struct git_call *call);
/* False at the end. */
bool git_stream_next(struct git_stream *stream, char separator);
/* After the last record, as repo_git_call. */
int git_stream_finish(struct git_stream *stream, struct buf *err);
void git_stream_drop(struct git_stream *stream);
