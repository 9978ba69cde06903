#include "daemon/session_state.h"

static int save_view(const struct held *held, struct buf *out)
{
    struct volume *shown = held->state.volume;
    /* The reference stays, so that no gc takes the tree while this process lasts. */
    struct volume *kept = !shown ? NULL : held->live ? volume_ref(shown) : held_freeze(held);
    TRY(kept ? volume_keep(kept) : 0);
    wire_put(out, kept ? volume_id(kept) : 0);
    wire_put(out, held->frozen ? volume_id(held->frozen) : 0);
    wire_put(out, held->state.moment);
    wire_put(out, held->live);
    wire_put_text(out, held->ws ? held->ws->name : NULL);
    wire_put(out, held->ws ? volume_id(held->ws->volume) : 0);
    return 0;
}

static int load_view(struct session *session, struct wire *in)
{
    struct store *store = session->registry->store;
    uint64_t id = wire_get(in);
    AUTO(volume) struct volume *kept = volume_find(store, id);
    struct held held = { session, .frozen = volume_find(store, wire_get(in)) };
    held.state.moment = wire_get(in);
    held.live = wire_get(in);
    held.state.volume = !kept ? NULL : held.live ? volume_ref(kept) : volume_copy(kept);
    const char *name = wire_get_text(in);
    uint64_t owner = wire_get(in);
    /* The workspace may have been removed under the command. */
    if (registry_find(session->registry, name, &held.ws) == 0 &&
        volume_id(held.ws->volume) != owner)
        ws_unref(TAKE(held.ws));
    VEC_PUSH(&session->views, held);
    bool is_lost = (id && !kept) || (held.live && owner && !held.ws);
    return is_lost ? fail(ESTALE, "a tree that it had open is gone") : 0;
}

static void save_trials(const struct session *session, struct buf *out)
{
    AUTO(ws_list) struct ws_list all = registry_list(session->registry);
    AUTO(strings) struct strings names = { 0 };
    VEC_EACH (ws, &all)
        if ((*ws)->owner == session)
            strings_add(&names, (*ws)->name);
    wire_put_strings(out, &names);
}

static void load_trials(struct session *session, struct wire *in)
{
    AUTO(strings) struct strings names = { 0 };
    wire_get_strings(in, &names);
    VEC_EACH (name, &names) {
        AUTO(ws) struct ws *ws = NULL;
        if (registry_find(session->registry, *name, &ws) == 0)
            ws->owner = session;
    }
    session->made_trials = names.count;
}

static int load_greeting(struct session *session, struct wire *in)
{
    const char *worktree = wire_get_text(in), *git_dir = wire_get_text(in);
    const char *common_dir = wire_get_text(in), *mounts = wire_get_text(in);
    AUTO(strings) struct strings env = { 0 };
    wire_get_strings(in, &env);
    return *worktree ? serve_hello(session, "", session->registry->path, worktree, git_dir,
                                   common_dir, mounts, &env, &(uint64_t){ 0 })
                     : 0;
}

static int load_step(struct session *session, struct wire *in)
{
    const char *name = wire_get_text(in), *kind = wire_get_text(in), *label = wire_get_text(in);
    AUTO(ws) struct ws *ws = NULL;
    if (registry_find(session->registry, name, &ws) < 0)
        return 0;
    return serve_begin_step(session, ws, kind, label);
}

int session_save(struct session *session, struct buf *out)
{
    const struct repo *repo = &session->repo;
    wire_put(out, session->peer);
    wire_put_text(out, repo->worktree);
    wire_put_text(out, repo->git_dir);
    wire_put_text(out, repo->common_dir);
    wire_put_text(out, session->paths.mounts);
    wire_put_strings(out, &repo->env);

    wire_put_text(out, session->step ? session->stepping->name : NULL);
    wire_put_text(out, session->step ? step_kind(session->step) : NULL);
    wire_put_text(out, session->step ? step_command(session->step) : NULL);
    save_trials(session, out);
    VEC_EACH (held, &session->views)
        TRY(save_view(held, out));
    return 0;
}

int session_load(struct session *session, struct wire in)
{
    session->peer = (pid_t)wire_get(&in);
    TRY(load_greeting(session, &in));
    TRY(load_step(session, &in));
    load_trials(session, &in);
    while (in.left)
        TRY(load_view(session, &in));
    session->registry->has_garbage = true;
    return 0;
}
