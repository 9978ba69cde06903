/* One request and its reply, for the files of client/. */
#pragma once

#include "client/protocol.h"
#include "util/error.h"

struct client {
    int socket;
    pid_t daemon;
    char *store;
    void (*progress)(const char *text);
    void (*notice)(const char *text);
    struct buf request;
    struct inbox inbox;
};

struct view {
    struct client *client;
    uint64_t handle, moment;
};

/* Returns the request, to add fields to. */
struct buf *call_begin(struct client *client, enum request_kind request);
/* Sends it and waits. `reply` may be NULL; it is good until the next call. */
int call_finish(struct client *client, struct wire *reply);
/* Fails if fields were missing from a reply. */
int call_check(const struct wire *reply);
/* A request whose only field is a text. */
int call_with_text(struct client *client, enum request_kind request, const char *text,
                   struct wire *reply);

/* Has the pages that were dirtied through mmap written to the workspace, within a bound. */
int workspace_flush(struct client *client, const char *name);
/* Returns once a daemon listens in `store`, which is made if it is missing. */
int daemon_spawn(const char *store);
