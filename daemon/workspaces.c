/* Requests about one workspace, or all of them. */
#include "daemon/log.h"
#include "daemon/points.h"
#include "daemon/session.h"
#include "daemon/settings.h"
#include "util/text.h"

enum {
    EVENT_TEXT_MAX = 4096
};

int serve_get(struct session *session, struct ws *ws, struct workspace *out)
{
    *out = ws_describe(ws, &session->paths);
    return 0;
}

int serve_list(struct session *session, struct workspaces *out)
{
    AUTO(ws_list) struct ws_list all = registry_list(session->registry);
    VEC_EACH (ws, &all) {
        if ((*ws)->trial)
            continue;
        AUTO(volume) struct volume *origin = NULL;
        int64_t growth = 0;
        if (volume_link((*ws)->volume, LINK_FORKED_FROM, &origin) == 0)
            growth = volume_growth(origin, (*ws)->volume);
        VEC_PUSH(out, ws_describe(*ws, &session->paths));
        out->items[out->count - 1].size = MAX(growth, 0);
    }
    return 0;
}

/* A bad setting must not keep a person from their work. */
int serve_mount(struct session *session, struct ws *ws, struct workspace *out)
{
    const struct repo *repo;
    struct settings settings;
    int r = session_repo(session, &repo);
    if (r >= 0)
        r = settings_apply(session->registry, repo, &settings);
    if (r < 0)
        session_tell(session, REPLY_NOTICE, error_text(r));
    AUTO(mem) char *aside = NULL;
    LOCKED(&session->registry->change_lock);
    r = ws_mount(ws, &session->paths, &aside);
    AUTO(mem)
    char *notice = aside ? xformat("what was written at the path of '%s' while it was not mounted "
                                   "is no part of it, and is now in %s",
                                   ws->name, aside)
                         : NULL;
    if (notice) {
        log_event("daemon", "says: %s", notice);
        session_tell(session, REPLY_NOTICE, notice);
    }
    TRY(r);
    *out = ws_describe(ws, &session->paths);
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

int serve_remove(struct session *session, struct ws *ws, bool force, uint64_t seen)
{
    LOCKED(&session->registry->change_lock);
    TRY(check_unchanged(ws, seen));
    TRY(ws_unmount(ws, force));
    int r = check_unchanged(ws, seen);
    if (r < 0) {
        TRY(ws_mount(ws, &session->paths, NULL));
        return r;
    }
    ws_vacate(ws, &session->paths);
    return registry_delete(session->registry, ws);
}

int serve_settle(UNUSED struct session *session, struct ws *ws, uint64_t *writes, struct buf *path)
{
    *writes = ws_settle(ws, path);
    return 0;
}

int serve_snapshot(UNUSED struct session *session, struct ws *ws, const char *label,
                   struct buf *out)
{
    return point_snapshot(ws, label, out);
}

int serve_snapshots(UNUSED struct session *session, struct ws *ws, struct snapshots *out)
{
    return point_snapshots(ws, out);
}

int serve_begin_step(struct session *session, struct ws *ws, const char *kind, const char *command)
{
    session_end_step(session);
    session->stepping = ws_ref(ws);
    session->step =
        writers_claim(ws->writers, session->peer, text_equal(kind, "run"), kind, command);
    return 0;
}

int serve_end_step(struct session *session, uint64_t *number)
{
    *number = session->step ? step_assigned(session->stepping->volume, session->step) : 0;
    session_end_step(session);
    return store_sync(session->registry->store);
}

int serve_record(struct session *session, enum event_kind event, const char *given)
{
    if (!session->step || event > EVENT_REQUEST)
        return request_malformed();
    AUTO(buf) struct buf text = { 0 };
    buf_puts(&text, given);
    struct ws *ws = session->stepping;
    scanner_redact(session->registry->scanner, ws->worktree, &text);
    buf_resize(&text, MIN(text.len, EVENT_TEXT_MAX));
    TRY(history_record(ws->volume, &(struct actor){ session->step, session->peer }, event,
                       buf_text(&text)));
    writers_save(ws->writers);
    return 0;
}

int serve_redact(struct session *session, struct ws *ws, const char *text, struct buf *out)
{
    buf_puts(out, text);
    scanner_redact(session->registry->scanner, ws->worktree, out);
    return 0;
}

int serve_split(UNUSED struct session *session, struct ws *ws, uint16_t port)
{
    writers_split(ws->writers, port);
    return 0;
}

int serve_locate(UNUSED struct session *session, struct ws *ws, const char *path)
{
    ws_locate_index(ws, path, true);
    return 0;
}

int serve_mark(struct session *session, struct ws *ws, uint32_t caller, uint32_t sandbox,
               unsigned kind, const char *text, const char *id, const char *command,
               const char *path, bool from_hook)
{
    if (kind >= MARK_KINDS)
        return request_malformed();
    AUTO(workspace) struct workspace workspace = ws_describe(ws, &session->paths);
    return writers_mark(ws->writers,
                        &(struct step_mark){ kind, text, id, command, path, from_hook },
                        (pid_t)caller, (pid_t)sandbox, workspace.path);
}
