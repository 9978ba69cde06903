#include "daemon/session.h"

#include "util/text.h"

#define PROGRESS_DELAY (500 * MILLISECOND)
#define PROGRESS_INTERVAL (100 * MILLISECOND)

int request_check(const struct wire *in)
{
    return in->bad || in->left ? fail(EPROTO, "the daemon got a malformed request") : 0;
}

static bool is_same_directory(const char *one, const char *other)
{
    struct stat a, b;
    return text_equal(one, other) || (stat(one, &a) == 0 && stat(other, &b) == 0 &&
                                      a.st_dev == b.st_dev && a.st_ino == b.st_ino);
}

static int serve_hello(struct session *session, struct wire *in, UNUSED struct buf *out)
{
    const char *version = wire_get_text(in);
    if (!text_equal(version, PROTOCOL_VERSION))
        return fail(EPROTO,
                    "the running daemon is wsfs " PROTOCOL_VERSION ", and this is %.40s; "
                    "run 'wsfs stop' when no agent is at work, which loses nothing",
                    version);
    const char *store = wire_get_text(in), *worktree = wire_get_text(in);
    const char *git_dir = wire_get_text(in), *common_dir = wire_get_text(in);
    const char *mounts = wire_get_text(in);
    AUTO(strings) struct strings env = { 0 };
    wire_get_strings(in, &env);
    in->bad |= session->greeted || *worktree != '/';
    TRY(request_check(in));
    session->superseded = !is_same_directory(store, session->registry->path);
    if (session->superseded)
        return fail(ECONNRESET, "the repository has moved; run the command again");
    session->repo = (struct repo){ .worktree = xstrdup(worktree), .env = env };
    env = (struct strings){ 0 };
    if (*git_dir && *common_dir) {
        session->repo.git_dir = xstrdup(git_dir);
        session->repo.common_dir = xstrdup(common_dir);
        session->repo.store = xstrdup(session->registry->path);
        session->repo.prefix = xstrdup("");
    }
    session->mounts = xstrdup(mounts);
    session->greeted = true;
    return 0;
}

static int serve_sync(struct session *session, struct wire *in, UNUSED struct buf *out)
{
    TRY(request_check(in));
    return store_sync(session->registry->store);
}

static handler_fn *const handlers[REQUEST_COUNT] = {
    [REQUEST_HELLO] = serve_hello,
    [REQUEST_SYNC] = serve_sync,
    [REQUEST_FSCK] = serve_fsck,
    [REQUEST_GC] = serve_gc,
    [REQUEST_GET] = serve_get,
    [REQUEST_LIST] = serve_list,
    [REQUEST_FORK] = serve_fork,
    [REQUEST_MOUNT] = serve_mount,
    [REQUEST_REMOVE] = serve_remove,
    [REQUEST_SETTLE] = serve_settle,
    [REQUEST_SNAPSHOT] = serve_snapshot,
    [REQUEST_SNAPSHOTS] = serve_snapshots,
    [REQUEST_HISTORY] = serve_history,
    [REQUEST_BEGIN_STEP] = serve_begin_step,
    [REQUEST_END_STEP] = serve_end_step,
    [REQUEST_RECORD] = serve_record,
    [REQUEST_OPEN] = serve_open,
    [REQUEST_PEEK] = serve_peek,
    [REQUEST_HOST] = serve_host,
    [REQUEST_EMPTY] = serve_empty,
    [REQUEST_COPY] = serve_copy,
    [REQUEST_REWIND] = serve_rewind,
    [REQUEST_LINK] = serve_link,
    [REQUEST_ANCESTOR] = serve_ancestor,
    [REQUEST_LIVE] = serve_live,
    [REQUEST_CATALOG] = serve_catalog,
    [REQUEST_RELEASE] = serve_release,
    [REQUEST_STAT] = serve_stat,
    [REQUEST_ENTRIES] = serve_entries,
    [REQUEST_READ] = serve_read,
    [REQUEST_READ_PATH] = serve_read_path,
    [REQUEST_SEEK] = serve_seek,
    [REQUEST_CHANGES] = serve_changes,
    [REQUEST_SAME] = serve_same,
    [REQUEST_NOTE] = serve_note,
    [REQUEST_NAMES] = serve_names,
    [REQUEST_PUT] = serve_put,
    [REQUEST_PUT_DIR] = serve_put_dir,
    [REQUEST_PRUNE] = serve_prune,
    [REQUEST_GRAFT] = serve_graft,
    [REQUEST_SET_MARKS] = serve_set_marks,
    [REQUEST_SET_MODE] = serve_set_mode,
    [REQUEST_SET_NOTE] = serve_set_note,
    [REQUEST_SET_LINK] = serve_set_link,
};

bool session_serve(struct session *session, struct wire request, struct buf *reply)
{
    uint64_t kind = wire_get(&request);
    bool known = kind < REQUEST_COUNT && handlers[kind];
    error_clear();
    frame_begin(reply, REPLY_DONE);
    int r = known && (session->greeted || kind == REQUEST_HELLO)
                ? handlers[kind](session, &request, reply)
                : fail(EPROTO, "the daemon got a request that it does not know");
    if (r >= 0 && reply->len > REPLY_MAX)
        r = fail(EMSGSIZE, "the answer is larger than %s; ask for less", text_size(REPLY_MAX).text);
    if (r < 0) {
        frame_begin(reply, REPLY_ERROR);
        wire_put(reply, -r);
        wire_put_text(reply, error_text(r));
    }
    return kind != REQUEST_RELEASE;
}

struct caller_paths session_site(const struct session *session)
{
    return (struct caller_paths){ session->repo.worktree, session->mounts };
}

int session_repo(struct session *session, const struct repo **out)
{
    *out = &session->repo;
    if (session->repo.git_dir)
        return 0;
    struct repo found;
    TRY(repo_find(session->repo.worktree, session->repo.env.items, &found));
    repo_drop(&session->repo);
    session->repo = found;
    return 0;
}

void session_tell(struct session *session, enum reply_kind kind, const char *text)
{
    int64_t now = clock_steady();
    if (session->socket < 0 ||
        (kind == REPLY_PROGRESS && *text && now - session->last_progress < PROGRESS_INTERVAL))
        return;
    if (kind == REPLY_PROGRESS)
        session->last_progress = now;
    AUTO(buf) struct buf frame = { 0 };
    frame_begin(&frame, kind);
    wire_put_text(&frame, text);
    /* If the command has gone, the reply will find that out. */
    frame_send(session->socket, &frame);
}

static void tell_progress(void *context, const char *text)
{
    session_tell(context, REPLY_PROGRESS, text);
}

static void tell_notice(void *context, const char *text)
{
    session_tell(context, REPLY_NOTICE, text);
}

int session_scan(struct session *session, const char *rev, bool advise, struct volume **out)
{
    struct scan_request request = { .rev = *rev ? rev : NULL,
                                    .for_fork = advise,
                                    .context = session,
                                    .progress = tell_progress,
                                    .notice = tell_notice };
    TRY(session_repo(session, &request.repo));
    session->last_progress = clock_steady() + PROGRESS_DELAY;
    int r = scanner_scan(session->registry->scanner, &request, out);
    session_tell(session, REPLY_PROGRESS, "");
    return r;
}

struct held *session_view_if_any(struct session *session, struct wire *in)
{
    uint64_t handle = wire_get(in);
    if (handle && handle <= session->views.count && session->views.items[handle - 1].state.volume)
        return &session->views.items[handle - 1];
    in->bad |= handle != 0;
    return NULL;
}

struct held *session_view(struct session *session, struct wire *in)
{
    struct held *held = session_view_if_any(session, in);
    in->bad |= !held;
    return held;
}

void session_release(struct held *held)
{
    state_drop(&held->state);
    volume_drop(&held->frozen);
    ws_drop(&held->ws);
    *held = (struct held){ 0 };
}

struct volume *held_freeze(const struct held *held)
{
    return held->frozen && volume_identical(held->frozen, held->state.volume)
               ? volume_ref(held->frozen)
               : volume_copy(held->state.volume);
}

void session_end_step(struct session *session)
{
    if (!session->step)
        return;
    writers_release(session->stepping->writers, TAKE(session->step));
    ws_unref(TAKE(session->stepping));
}

void session_drop(struct session *session)
{
    session_end_step(session);
    VEC_EACH (held, &session->views)
        session_release(held);
    free(session->views.items);
    repo_drop(&session->repo);
    free(session->mounts);
}
