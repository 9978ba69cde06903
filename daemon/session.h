/* One command's connection, and the requests (client/protocol.h) that come over it. */
#pragma once

#include "client/protocol.h"
#include "daemon/ancestry.h"
#include "daemon/mounting.h"

/* A tree that the command has a handle for. */
struct held {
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
    bool superseded; /* the store is no longer where the daemon opened it */
    struct repo repo;
    char *mounts;
    int64_t last_progress;
    VEC(struct held) views; /* a handle is an index plus one; free ones have no volume */
    struct ws *stepping;
    struct step *step;
};

void session_drop(struct session *session);
/* Serves one request, and leaves the reply's frame in `reply`. False if none is to be sent. */
bool session_serve(struct session *session, struct wire request, struct buf *reply);

/* The rest is for the handlers. Each reads all its fields, calls request_check, and then acts. */

typedef int handler_fn(struct session *session, struct wire *in, struct buf *out);

int request_check(const struct wire *in);
struct caller_paths session_site(const struct session *session);
int session_repo(struct session *session, const struct repo **out);
int session_scan(struct session *session, const char *rev, bool advise, struct volume **out);
void session_tell(struct session *session, enum reply_kind kind, const char *text);
/* Reads a handle. Gives NULL, and marks the request as bad, if there is no such view. */
struct held *session_view(struct session *session, struct wire *in);
/* The same, but a handle of 0 is no fault. */
struct held *session_view_if_any(struct session *session, struct wire *in);
void session_release(struct held *held);
void session_end_step(struct session *session);
/* The tree as it is now, as a volume that will not change. */
struct volume *held_freeze(const struct held *held);

handler_fn serve_fsck, serve_gc;
handler_fn serve_fork;
handler_fn serve_get, serve_list, serve_mount, serve_remove, serve_settle, serve_snapshot,
    serve_snapshots, serve_history, serve_begin_step, serve_end_step, serve_record;
handler_fn serve_open, serve_peek, serve_host, serve_empty, serve_copy, serve_rewind, serve_link,
    serve_ancestor, serve_live, serve_catalog, serve_release;
handler_fn serve_stat, serve_entries, serve_read, serve_read_path, serve_seek, serve_changes,
    serve_same, serve_note, serve_names, serve_put, serve_put_dir, serve_prune, serve_graft,
    serve_set_marks, serve_set_mode, serve_set_note, serve_set_link;
