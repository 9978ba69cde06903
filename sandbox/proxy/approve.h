/* Requests that wait on an `ask` rule. Each is a socket in a directory that all the proxies of a
 * repository share and that no sandbox can reach. */
#pragma once

#include "util/buf.h"

/* The text is printable ASCII, apart from the workspace's name. */
struct approval {
    char id[7]; /* six hexadecimal digits */
    const char *workspace, *method, *host;
    const char *path;      /* with the query */
    int64_t since, expiry; /* nanoseconds since the epoch */
    char *storage;         /* in a list: what the texts point into */
};

struct approval_list {
    struct approval *items;
    size_t count, room;
};

/* Oldest first. */
int approve_list(int dir, struct approval_list *out);
void approval_list_drop(struct approval_list *list);
/* -ENOENT, with a message, if no such request waits any more. */
int approve_answer(int dir, const char *id, bool allow);

struct stream;

/* The proxy's side: shows `request`, whose id is chosen here, until its expiry. Returns 1 for yes
 * and 0 for no, -ETIMEDOUT, or -ECANCELED once `client` hangs up or is to stop. `shown` is called
 * as soon as a person can answer. */
int approve_await(int dir, const struct approval *request, const struct stream *client,
                  void (*shown)(void *), void *context);
