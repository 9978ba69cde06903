/* What commands and the daemon say to each other, in the frames of util/frame.h. */
#pragma once

#include "client/workspace.h"
#include "util/frame.h"

/* A command of a later version has the daemon replaced by its own. One of an earlier version, such
 * as a sandbox that has run since before an upgrade, is served if the number is the same. So that
 * rises only when a request changes, and new requests go last. */
#define PROTOCOL_VERSION WSFS_VERSION "/6"
#define DAEMON_SOCKET "socket"
#define DAEMON_LOG "log"
/* Commands by which one version of wsfs may start another. */
#define DAEMON_KEEPER "keeper"
#define DAEMON_SUCCESSOR "daemon-successor"
#define DAEMON_PROBE "daemon-probe"

enum {
    PUT_MAX = 64 << 20,
    REQUEST_MAX = PUT_MAX + (1 << 20),
    REPLY_MAX = INT32_MAX,
    READ_MAX = 4 << 20, /* of a file, in one reply */
};

/* Every request, in the order of their numbers. A row has the request's name, the function that
 * sends it, the one that serves it, what it is about (the client or a view), and its fields.
 *
 * The first function is generated: an ask_ is for client/ to wrap, and the others are public. Both
 * functions take what the request is about, and then one parameter for each field.
 *
 *   In the request                                In the reply; the last may be NULL
 *   NUMBER(type, name)                            OUT_NUMBER(name)
 *   TEXT(name)          NULL arrives as ""        OUT_TEXT(name)    appended to a buf
 *   STRINGS(name)                                 OUT_ATTR(name)
 *   BYTES(name)         a buf                     OUT(type, name)   by code_TYPE(), below
 *   VIEW(name)                                    OUT_VIEW(name)    a new one; never NULL
 *   VIEW_OR_NULL(name)                            OUT_REST(name)    bytes, good until the next call
 *   WS(name)            a workspace, by name      OUT_BYTES(name)   the same, appended to a buf
 *
 * So that any wsfs can stop or replace any daemon, STOP, RESTART, the first field of HELLO and the
 * form of replies never change. A daemon that should be replaced answers HELLO with ERESTART. */
// clang-format off
#define REQUESTS(X) \
    X(HELLO, ask_hello, serve_hello, client, TEXT(version), TEXT(store), TEXT(worktree), \
      TEXT(git_dir), TEXT(common_dir), TEXT(mounts), STRINGS(env), OUT_NUMBER(pid)) \
    X(STOP, ask_stop, serve_stop, client) \
    X(RESTART, ask_restart, serve_restart, client, TEXT(program), TEXT(if_older_than)) \
    X(STATUS, client_daemon_status, serve_status, client, OUT_NUMBER(keeper), OUT_TEXT(limits)) \
    X(SYNC, client_sync, serve_sync, client) \
    X(FSCK, client_fsck, serve_fsck, client, OUT(faults, out)) \
    X(GC, ask_gc, serve_gc, client, OUT_NUMBER(volumes), OUT_NUMBER(steps), OUT_NUMBER(bytes)) \
    /* Workspaces. */ \
    X(GET, workspace_get, serve_get, client, WS(name), OUT(workspace, out)) \
    X(LIST, workspace_list, serve_list, client, OUT(workspaces, out)) \
    X(FORK, ask_fork, serve_fork, client, STRINGS(names), TEXT(from), TEXT(rev), \
      VIEW_OR_NULL(tree), TEXT(at), NUMBER(bool, read_only), STRINGS(writable), \
      NUMBER(bool, advise), OUT(workspaces, out)) \
    X(FORK_TRIAL, workspace_fork_trial, serve_fork_trial, client, TEXT(name), VIEW(tree), \
      OUT(workspace, out)) \
    X(LOST, view_lost_files, serve_lost, view, OUT(strings, out)) \
    X(MOUNT, workspace_mount, serve_mount, client, WS(name), OUT(workspace, out)) \
    X(REMOVE, ask_remove, serve_remove, client, WS(name), NUMBER(bool, force), \
      NUMBER(uint64_t, seen)) \
    X(SETTLE, ask_settle, serve_settle, client, WS(name), OUT_NUMBER(writes), OUT_TEXT(path)) \
    X(SNAPSHOT, ask_snapshot, serve_snapshot, client, WS(name), TEXT(label), OUT_TEXT(out)) \
    X(SNAPSHOTS, workspace_snapshots, serve_snapshots, client, WS(name), OUT(snapshots, out)) \
    X(BEGIN_STEP, workspace_begin_step, serve_begin_step, client, WS(name), TEXT(kind), \
      TEXT(command)) \
    X(END_STEP, workspace_end_step, serve_end_step, client, OUT_NUMBER(number)) \
    X(RECORD, workspace_record, serve_record, client, NUMBER(enum event_kind, event), TEXT(text)) \
    X(REDACT, workspace_redact, serve_redact, client, WS(name), TEXT(text), OUT_TEXT(out)) \
    X(SPLIT, workspace_split_step, serve_split, client, WS(name), NUMBER(uint16_t, port)) \
    X(LOCATE, workspace_expect_sandbox, serve_locate, client, WS(name), TEXT(path)) \
    X(CHARGE, workspace_charge, serve_charge, client, WS(name), NUMBER(uint64_t, bytes)) \
    X(MARK, ask_mark, serve_mark, client, WS(name), NUMBER(uint32_t, caller), \
      NUMBER(uint32_t, sandbox), NUMBER(unsigned, kind), TEXT(text), TEXT(id), TEXT(command), \
      TEXT(path), NUMBER(bool, from_hook)) \
    /* Handles on trees. RELEASE gets no reply. */ \
    X(OPEN, ask_open, serve_open, client, TEXT(spec), OUT_VIEW(out)) \
    X(PEEK, view_peek, serve_peek, client, WS(name), OUT_VIEW(out)) \
    X(HOST, view_host, serve_host, client, TEXT(rev), OUT_VIEW(out)) \
    X(EMPTY, view_empty, serve_empty, client, OUT_VIEW(out)) \
    X(COPY, view_copy, serve_copy, view, OUT_VIEW(out)) \
    X(REWIND, view_rewind, serve_rewind, view, NUMBER(uint64_t, moment), OUT_VIEW(out)) \
    X(LINK, view_link, serve_link, view, TEXT(name), OUT_VIEW(out)) \
    X(ANCESTOR, view_ancestor, serve_ancestor, view, VIEW(other), OUT_VIEW(out)) \
    X(LIVE, view_live, serve_live, client, WS(name), OUT_VIEW(out)) \
    X(CATALOG, view_catalog, serve_catalog, client, OUT_VIEW(out)) \
    X(RELEASE, ask_release, serve_release, view) \
    /* What is in a tree. READ_PATH gives the file's attributes, and then its first piece. */ \
    X(STAT, view_stat, serve_stat, view, TEXT(path), OUT_ATTR(out)) \
    X(ENTRIES, view_list, serve_entries, view, TEXT(path), OUT(entries, out)) \
    X(READ, ask_read, serve_read, view, NUMBER(uint64_t, inode), NUMBER(uint64_t, offset), \
      NUMBER(uint64_t, len), OUT_REST(out)) \
    X(READ_PATH, ask_read_path, serve_read_path, view, TEXT(path), NUMBER(uint64_t, limit), \
      OUT_REST(out)) \
    X(SEEK, ask_seek, serve_seek, view, NUMBER(uint64_t, inode), NUMBER(uint64_t, offset), \
      OUT_NUMBER(start), OUT_NUMBER(end)) \
    X(CHANGES, view_changes, serve_changes, view, VIEW(after), NUMBER(unsigned, flags), \
      OUT(changes, out)) \
    X(SAME, ask_same, serve_same, view, NUMBER(uint64_t, inode), VIEW(other), \
      NUMBER(uint64_t, other_inode), OUT_NUMBER(same)) \
    X(NOTE, view_note, serve_note, view, TEXT(name), OUT_BYTES(out)) \
    X(NAMES, view_names, serve_names, view, TEXT(prefix), OUT(strings, out)) \
    X(PUT, ask_put, serve_put, view, TEXT(path), NUMBER(uint32_t, mode), \
      NUMBER(uint64_t, offset), BYTES(piece)) \
    X(PUT_DIR, view_put_dir, serve_put_dir, view, TEXT(path)) \
    X(PRUNE, view_remove, serve_prune, view, TEXT(path)) \
    X(GRAFT, view_graft, serve_graft, view, TEXT(path), VIEW(source), TEXT(source_path)) \
    X(SET_MARKS, view_set_marks, serve_set_marks, view, TEXT(path), NUMBER(uint32_t, marks)) \
    X(SET_MODE, view_set_mode, serve_set_mode, view, TEXT(path), NUMBER(uint32_t, permissions)) \
    X(SET_NOTE, ask_set_note, serve_set_note, view, TEXT(name), NUMBER(bool, present), \
      BYTES(value)) \
    X(SET_LINK, view_set_link, serve_set_link, view, TEXT(name), VIEW_OR_NULL(target)) \
    /* The journal behind a view of a workspace. */ \
    X(STEPS, view_steps, serve_steps, view, NUMBER(uint64_t, first), NUMBER(uint64_t, last), \
      NUMBER(uint64_t, most), OUT(history, out)) \
    X(BETWEEN, view_history_between, serve_between, view, NUMBER(uint64_t, after), \
      NUMBER(uint64_t, until), OUT(history, out)) \
    X(FIND_STEPS, view_find_steps, serve_find_steps, view, NUMBER(enum history_clue, clue), \
      STRINGS(texts), NUMBER(uint64_t, after), OUT(numbers, out)) \
    X(OF_PATHS, view_history_of, serve_history_of, view, STRINGS(paths), NUMBER(uint64_t, first), \
      OUT(history, out)) \
    X(TAKE_BACK, ask_take_back, serve_take_back, view, BYTES(rows), OUT_VIEW(out))

/* client/call.h and daemon/session.h each define the kinds of fields, as lists in parentheses. This
 * applies the macro `use` to those of a row. */
#define EACH_FIELD(use, ...) TEN_FIELDS(use, __VA_ARGS__, , , , , , , , , , )
#define TEN_FIELDS(use, a, b, c, d, e, f, g, h, i, j, ...) \
    FIELD(use, a) FIELD(use, b) FIELD(use, c) FIELD(use, d) FIELD(use, e) \
    FIELD(use, f) FIELD(use, g) FIELD(use, h) FIELD(use, i) FIELD(use, j)
#define FIELD(use, ...) __VA_OPT__(use __VA_ARGS__)
// clang-format on

#define REQUEST_KIND(kind, ...) REQUEST_##kind,
enum request_kind {
    REQUESTS(REQUEST_KIND)
};

enum reply_kind {
    REPLY_DONE,
    REPLY_ERROR, /* an errno and a message */
    /* These two hold a text, and another reply follows. */
    REPLY_PROGRESS,
    REPLY_NOTICE,
};

/* Each function below serves both sides: it reads from `in` if that is set, and else writes. */
struct codec {
    struct wire *in;
    struct buf *out;
};

void code_strings(struct codec codec, struct strings *list);
void code_workspace(struct codec codec, struct workspace *workspace);
/* These take the rest of the reply. */
void code_numbers(struct codec codec, struct numbers *list);
void code_workspaces(struct codec codec, struct workspaces *list);
void code_snapshots(struct codec codec, struct snapshots *list);
void code_history(struct codec codec, struct history *list);
void code_faults(struct codec codec, struct faults *list);
void code_entries(struct codec codec, struct entries *list);
void code_changes(struct codec codec, struct changes *list);
