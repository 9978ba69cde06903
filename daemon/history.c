/* Requests about the past of the workspace that a view shows. Any other view has none. */
#include "daemon/session.h"

static int check_has_past(const struct held *view)
{
    return view->ws ? 0 : fail(EINVAL, "only a workspace has a history");
}

int serve_rewind(struct held *view, uint64_t moment, struct held *out)
{
    TRY(check_has_past(view));
    out->ws = ws_ref(view->ws);
    out->state.moment = MIN(moment, view->state.moment);
    /* A snapshot is a volume of its own; the rows are its workspace's. */
    bool has_rows = history_moment(view->state.volume) == view->state.moment;
    return history_rewind(has_rows ? view->state.volume : view->ws->volume, out->state.moment,
                          &out->state.volume);
}

int serve_take_back(struct held *view, const struct buf *packed, struct held *out)
{
    AUTO(numbers) struct numbers rows = { 0 };
    struct wire in = wire_from(packed->data, packed->len);
    code_numbers((struct codec){ &in }, &rows);
    TRY(in.bad ? request_malformed() : check_has_past(view));
    out->ws = ws_ref(view->ws);
    return history_take_back(view->ws->volume, &rows, view->state.volume, &out->state.volume);
}

int serve_steps(struct held *view, uint64_t first, uint64_t last, uint64_t most,
                struct history *out)
{
    struct history_range range = { 0, view->state.moment, first, last };
    return view->ws ? history_read(view->ws->volume, range, most, out) : 0;
}

int serve_between(struct held *view, uint64_t after, uint64_t until, struct history *out)
{
    return view->ws ? history_between(view->ws->volume, after, until, out) : 0;
}

int serve_find_steps(struct held *view, enum history_clue clue, const struct strings *texts,
                     uint64_t after, struct numbers *out)
{
    struct history_range range = { after, view->state.moment };
    return view->ws ? history_find(view->ws->volume, range, clue, texts, out) : 0;
}

int serve_history_of(struct held *view, const struct strings *paths, uint64_t first,
                     struct history *out)
{
    struct history_range range = { 0, view->state.moment, first };
    return view->ws ? history_of_paths(view->ws->volume, range, paths, out) : 0;
}
