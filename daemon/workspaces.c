/* Requests about one workspace, or all of them. */
#include "daemon/points.h"
#include "daemon/session.h"
#include "daemon/settings.h"
#include "util/text.h"

enum {
    EVENT_TEXT_MAX = 4096
};

static void describe(struct session *session, struct ws *ws, uint64_t size, struct buf *out)
{
    struct caller_paths paths = session_site(session);
    AUTO(workspace) struct workspace workspace;
    ws_describe(ws, &paths, &workspace);
    workspace.size = size;
    put_workspace(out, &workspace);
}

/* For a request whose only field is the name. */
static int find_named(struct session *session, struct wire *in, struct ws **out)
{
    const char *name = wire_get_text(in);
    TRY(request_check(in));
    return registry_find(session->registry, name, out);
}

int serve_get(struct session *session, struct wire *in, struct buf *out)
{
    AUTO(ws) struct ws *ws = NULL;
    TRY(find_named(session, in, &ws));
    describe(session, ws, 0, out);
    return 0;
}

int serve_list(struct session *session, struct wire *in, struct buf *out)
{
    AUTO(ws_list) struct ws_list all = { 0 };
    TRY(request_check(in));
    registry_list(session->registry, &all);
    VEC_EACH (ws, &all) {
        AUTO(volume) struct volume *origin = NULL;
        int64_t growth = 0;
        if (volume_link((*ws)->volume, LINK_FORKED_FROM, &origin) == 0)
            growth = volume_growth(origin, (*ws)->volume);
        describe(session, *ws, MAX(growth, 0), out);
    }
    return 0;
}

/* A bad setting must not keep a person from their work. */
int serve_mount(struct session *session, struct wire *in, struct buf *out)
{
    AUTO(ws) struct ws *ws = NULL;
    const struct repo *repo;
    struct settings settings;
    TRY(find_named(session, in, &ws));
    int r = session_repo(session, &repo);
    if (r >= 0)
        r = settings_apply(session->registry, repo, &settings);
    if (r < 0)
        session_tell(session, REPLY_NOTICE, error_text(r));
    struct caller_paths paths = session_site(session);
    LOCKED(&session->registry->change_lock);
    TRY(ws_mount(ws, &paths));
    describe(session, ws, 0, out);
    return 0;
}

static int check_unchanged(struct ws *ws, uint64_t seen)
{
    if (ws->removed)
        return fail(ENOENT, "'%s' has been removed", ws->name);
    if (seen && seen != history_moment(ws->volume))
        return fail(EAGAIN, "'%s' is being changed; try again", ws->name);
    return 0;
}

int serve_remove(struct session *session, struct wire *in, UNUSED struct buf *out)
{
    AUTO(ws) struct ws *ws = NULL;
    const char *name = wire_get_text(in);
    bool force = wire_get(in);
    uint64_t seen = wire_get(in);
    TRY(request_check(in));
    TRY(registry_find(session->registry, name, &ws));
    LOCKED(&session->registry->change_lock);
    TRY(check_unchanged(ws, seen));
    TRY(ws_unmount(ws, force ? UNMOUNT_DISCARDING : UNMOUNT_IF_UNUSED));
    int r = check_unchanged(ws, seen);
    if (r >= 0)
        return registry_delete(session->registry, ws);
    struct caller_paths paths = session_site(session);
    TRY(ws_mount(ws, &paths));
    return r;
}

int serve_settle(struct session *session, struct wire *in, struct buf *out)
{
    AUTO(ws) struct ws *ws = NULL;
    AUTO(buf) struct buf path = { 0 };
    TRY(find_named(session, in, &ws));
    wire_put(out, ws_settle(ws, &path));
    wire_put_text(out, path.data);
    return 0;
}

int serve_snapshot(struct session *session, struct wire *in, struct buf *out)
{
    AUTO(ws) struct ws *ws = NULL;
    AUTO(buf) struct buf chosen = { 0 };
    const char *name = wire_get_text(in), *label = wire_get_text(in);
    TRY(request_check(in));
    TRY(registry_find(session->registry, name, &ws));
    TRY(point_snapshot(ws, label, &chosen));
    wire_put_text(out, chosen.data);
    return 0;
}

int serve_snapshots(struct session *session, struct wire *in, struct buf *out)
{
    AUTO(ws) struct ws *ws = NULL;
    AUTO(snapshots) struct snapshots all = { 0 };
    TRY(find_named(session, in, &ws));
    TRY(point_snapshots(ws, &all));
    VEC_EACH (snapshot, &all) {
        wire_put_text(out, snapshot->label);
        wire_put(out, snapshot->moment);
    }
    return 0;
}

int serve_history(struct session *session, struct wire *in, struct buf *out)
{
    AUTO(ws) struct ws *ws = NULL;
    AUTO(history) struct history history = { 0 };
    const char *name = wire_get_text(in);
    uint64_t first = wire_get(in), last = wire_get(in);
    TRY(request_check(in));
    TRY(registry_find(session->registry, name, &ws));
    writers_end_steps(ws->writers);
    TRY(history_read(ws->volume, first, last, &history));
    put_history(out, &history);
    return 0;
}

int serve_begin_step(struct session *session, struct wire *in, UNUSED struct buf *out)
{
    const char *name = wire_get_text(in), *kind = wire_get_text(in), *command = wire_get_text(in);
    TRY(request_check(in));
    session_end_step(session);
    TRY(registry_find(session->registry, name, &session->stepping));
    session->step = writers_claim(session->stepping->writers, session->peer,
                                  text_equal(kind, "run"), kind, command);
    return 0;
}

int serve_end_step(struct session *session, struct wire *in, struct buf *out)
{
    TRY(request_check(in));
    wire_put(out, session->step ? step_assigned(session->stepping->volume, session->step) : 0);
    session_end_step(session);
    return store_sync(session->registry->store);
}

int serve_record(struct session *session, struct wire *in, UNUSED struct buf *out)
{
    AUTO(buf) struct buf text = { 0 };
    uint64_t event = wire_get(in);
    buf_puts(&text, wire_get_text(in));
    in->bad |= !session->step || event > EVENT_REQUEST;
    TRY(request_check(in));
    struct ws *ws = session->stepping;
    scanner_redact(session->registry->scanner, ws->worktree, &text);
    buf_resize(&text, MIN(text.len, EVENT_TEXT_MAX));
    return history_record(ws->volume, &(struct actor){ session->step, session->peer }, event,
                          buf_text(&text));
}
