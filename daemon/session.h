/* One command's connection, and the requests (client/protocol.h) that come over it. */
#pragma once

#include "client/protocol.h"
#include "daemon/ancestry.h"
#include "daemon/mounting.h"

/* A tree that the command has a handle for. */
struct held {
    struct session *session;
    struct state state;
    struct volume *frozen; /* the kept volume that it was copied from, if that never changes */
    struct ws *ws;         /* the workspace that it shows or is a moment of */
    bool live;             /* not a copy */
};

struct session {
    struct registry *registry;
    int socket; /* for progress and notices; -1 drops them */
    pid_t peer;
    bool greeted;
    bool stops;      /* the daemon should end */
    bool superseded; /* the store is no longer where the daemon opened it */
    char *successor; /* the program that the daemon should hand over to, or NULL */
    int64_t asked;   /* for that, on the steady clock */
    struct repo repo;
    struct caller_paths paths; /* the working tree is the repo's */
    int64_t last_progress;
    VEC(struct held) views; /* a handle is an index plus one; free ones have no volume */
    struct ws *stepping;
    struct step *step;
    bool made_trials;
};

struct sessions {
    struct session **items;
    size_t count, room;
};

/* The caller owns the result. */
struct session *session_new(struct registry *registry, int socket, pid_t peer);
void session_drop(struct session *session);
/* Serves one request, and leaves the reply's frame in `reply`. False if none is to be sent now. */
bool session_serve(struct session *session, struct wire request, struct buf *reply);

/* Makes the frame that tells of an error. */
void session_put_error(struct buf *reply, int code);

/* The rest is for the handlers. */

/* For fields that make no sense together. */
int request_malformed(void);
int session_repo(struct session *session, const struct repo **out);
int session_scan(struct session *session, const char *rev, bool advise, struct volume **out);
void session_tell(struct session *session, enum reply_kind kind, const char *text);
void session_end_step(struct session *session);
void held_drop(struct held *held);
/* The tree as it is now, as a volume that will not change. */
struct volume *held_freeze(const struct held *held);

/* The kinds of fields: the parameter's type, the argument, how it is declared, and how it goes into
 * the reply. A handler borrows what is in the request, and fills in what starts out as zero. */
// NOLINTBEGIN(bugprone-macro-parentheses): the arguments are types and names
#define NUMBER(type, name) (type, name, type name = wire_get(in), )
#define TEXT(name) (const char *, name, const char *name = wire_get_text(in), )
#define WS(name) \
    (struct ws *, name, AUTO(ws) struct ws *name = NULL; TRY(get_ws(session, in, &name)), )
#define STRINGS(name) \
    (const struct strings *, &name, AUTO(strings) struct strings name = get_strings(in), )
#define BYTES(name) (const struct buf *, &name, struct buf name = get_bytes(in), )
#define VIEW(name) (struct held *, name, struct held *name = get_view(session, in, true), )
#define VIEW_OR_NULL(name) (struct held *, name, struct held *name = get_view(session, in, false), )
#define OUT_NUMBER(name) (uint64_t *, &name, uint64_t name = 0, wire_put(reply, name))
#define OUT_TEXT(name) OWNED(buf, name, wire_put_text(reply, name.data))
#define OUT_ATTR(name) (struct attr *, &name, struct attr name = { 0 }, attr_put(reply, &name))
#define OUT(type, name) OWNED(type, name, code_##type((struct codec){ .out = reply }, &name))
#define OUT_VIEW(name) OWNED(held, name, TRY(hand_out(session, &name, reply)))
#define OUT_REST(name) (struct buf *, reply, , )
#define OUT_BYTES(name) OUT_REST(name)
#define OWNED(type, name, put) (struct type *, &name, AUTO(type) struct type name = { 0 }, put)

/* The first parameter is the session, or the view that the request is about. */
#define ABOUT_client (struct session *, session, , )
#define ABOUT_view VIEW(view)
#define FIRST_TYPE(type, argument, declare, put) type
#define NEXT_TYPE(type, argument, declare, put) , type
#define DECLARE_HANDLER(kind, ask, serve, about, ...) \
    int serve(FIELD(FIRST_TYPE, ABOUT_##about) EACH_FIELD(NEXT_TYPE, __VA_ARGS__));
// NOLINTEND(bugprone-macro-parentheses)
REQUESTS(DECLARE_HANDLER)
