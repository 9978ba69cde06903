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
    /* To go on with a successor of the daemon. */
    struct buf greeting, open_step; /* as they were sent, or empty */
    size_t views;                   /* which a crash takes with it */
    bool is_lost;
};

struct view {
    struct client *client;
    uint64_t handle, moment;
};

/* The kinds of fields: the parameter, how it is sent, and how it is received. */
// clang-format off
// NOLINTBEGIN(bugprone-macro-parentheses): the arguments are types and names
#define NUMBER(type, name) (type name, wire_put(request, name), )
#define TEXT(name) (const char *name, wire_put_text(request, name), )
#define WS(name) TEXT(name)
#define STRINGS(name) (const struct strings *name, wire_put_strings(request, name), )
#define BYTES(name) (const struct buf *name, wire_put_bytes(request, buf_text(name), name->len), )
#define VIEW(name) (struct view *name, wire_put(request, name->handle), )
#define VIEW_OR_NULL(name) (struct view *name, wire_put(request, name ? name->handle : 0), )
#define OUT_NUMBER(name) (uint64_t *name, , if (name) *name = wire_get(&reply))
#define OUT_TEXT(name) (struct buf *name, , if (name) buf_puts(name, wire_get_text(&reply)))
#define OUT_ATTR(name) (struct attr *name, , if (name) attr_get(&reply, name))
#define OUT(type, name) (struct type *name, , if (name) code_##type((struct codec){ &reply }, name))
#define OUT_VIEW(name) (struct view **name, , receive_view(sender, &reply, name))
#define OUT_REST(name) (struct wire *name, , if (name) *name = reply)
#define OUT_BYTES(name) (struct buf *name, , if (name) buf_add(name, reply.at, reply.left))

#define PARAMETER(parameter, send, receive) , parameter
#define SIGNATURE(ask, about, ...) int ask(struct about *about EACH_FIELD(PARAMETER, __VA_ARGS__))
#define DECLARE_ASK(kind, ask, serve, about, ...) SIGNATURE(ask, about, __VA_ARGS__);
// NOLINTEND(bugprone-macro-parentheses)
// clang-format on
REQUESTS(DECLARE_ASK)

/* Fails if fields were missing from a reply. */
int call_check(const struct wire *reply);
/* Has the pages that were dirtied through mmap written to the workspace, within a bound. */
int workspace_flush(struct client *client, const char *name);
/* Returns once a daemon listens in `store`, which is made if it is missing. */
int daemon_spawn(const char *store);
