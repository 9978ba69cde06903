/* Requests that give a command a handle on a tree. */
#include "daemon/points.h"
#include "daemon/session.h"
#include "util/text.h"

int serve_open(struct session *session, const char *spec, struct held *out)
{
    TRY(point_open(session->registry, spec, &out->ws, &out->state));
    /* What a command shows is durable. But work must stay readable where the disk takes no more. */
    int r = store_sync(session->registry->store);
    if (r < 0)
        session_tell(session, REPLY_NOTICE, error_text(r));
    return 0;
}

int serve_peek(UNUSED struct session *session, struct ws *ws, struct held *out)
{
    out->ws = ws_ref(ws);
    out->state.volume = volume_copy(ws->volume);
    out->state.moment = history_moment(out->state.volume);
    return 0;
}

int serve_live(UNUSED struct session *session, struct ws *ws, struct held *out)
{
    out->ws = ws_ref(ws);
    out->state = (struct state){ volume_ref(ws->volume), history_moment(ws->volume) };
    out->live = true;
    return 0;
}

int serve_catalog(struct session *session, struct held *out)
{
    out->state.volume = volume_ref(store_catalog(session->registry->store));
    out->live = true;
    return 0;
}

int serve_host(struct session *session, const char *rev, struct held *out)
{
    return session_scan(session, rev, false, &out->frozen);
}

int serve_empty(struct session *session, struct held *out)
{
    out->state.volume = volume_empty(session->registry->store);
    return 0;
}

int serve_copy(struct held *view, struct held *out)
{
    out->state = (struct state){ volume_copy(view->state.volume), view->state.moment };
    out->frozen = view->frozen ? volume_ref(view->frozen) : NULL;
    out->ws = view->ws ? ws_ref(view->ws) : NULL;
    if (view->live && view->ws)
        out->state.moment = history_moment(out->state.volume);
    return 0;
}

int serve_link(struct held *view, const char *name, struct held *out)
{
    if (view->live && !view->ws && text_starts(name, "ws/"))
        return fail(EPERM, "a workspace is opened by its name");
    return volume_link(view->state.volume, name, &out->frozen);
}

int serve_ancestor(struct held *view, struct held *other, struct held *out)
{
    AUTO(volume) struct volume *common = NULL;
    TRY(ancestry_common(&view->state, &other->state, &common));
    out->state.volume = volume_copy(common);
    if (common != view->state.volume && common != other->state.volume)
        out->frozen = TAKE(common);
    return 0;
}

int serve_release(struct held *view)
{
    held_drop(view);
    return 0;
}
