/* Making workspaces. */
#include "daemon/points.h"
#include "daemon/session.h"
#include "daemon/settings.h"
#include "fs/device.h"
#include "util/ignore.h"
#include "util/proc.h"
#include "util/text.h"

struct forking {
    const struct strings *names, *writable;
    const char *from, *rev, *at; /* "" where not given */
    const struct held *tree;
    bool read_only, advise, trial;

    struct ws *parent;
    struct volume *start; /* what each new workspace is a copy of */
    struct state origin;
    struct ws_list made;
};

static void forking_drop(struct forking *forking)
{
    ws_drop(&forking->parent);
    volume_drop(&forking->start);
    state_drop(&forking->origin);
    ws_list_drop(&forking->made);
}

static int check_names(struct registry *registry, const struct strings *names)
{
    AUTO(map) struct map seen = { 0 };
    LOCKED(&registry->lock);
    if (registry->by_name.count + names->count > WORKSPACES_MAX)
        return fail(EMLINK, "a repository can have at most %d workspaces; see 'wsfs rm --merged'",
                    WORKSPACES_MAX);
    VEC_EACH (name, names) {
        TRY(workspace_check_name(*name, "workspace name"));
        if (map_has(&registry->by_name, *name) || map_has(&seen, *name))
            return fail(EEXIST,
                        "a workspace '%s' already exists; choose another name, or see "
                        "'wsfs path %s' and 'wsfs rm %s'",
                        *name, *name, *name);
        map_put(&seen, *name, NULL);
    }
    return 0;
}

static int check_patterns(const struct strings *patterns)
{
    AUTO(ignore) struct ignore set = { 0 };
    VEC_EACH (pattern, patterns) {
        int r = ignore_add(&set, "", *pattern);
        if (r < 0)
            return fail(r, "cannot use '%s' for --writable: %s", *pattern, error_text(r));
    }
    return 0;
}

/* What is no moment of a workspace's life counts as coming straight from its base. */
static int find_start(struct session *session, struct forking *forking)
{
    struct state *origin = &forking->origin;
    if (!forking->tree && !*forking->from) {
        TRY(session_scan(session, forking->rev, forking->advise, &origin->volume));
        forking->start = volume_copy(origin->volume);
        return volume_set_link(forking->start, NULL, LINK_BASE, origin->volume);
    }
    if (forking->tree)
        origin->volume = held_freeze(forking->tree);
    else
        TRY(point_open(session->registry, forking->from, &forking->parent, origin));
    if (origin->moment) {
        TRY(volume_keep(origin->volume));
        forking->start = volume_ref(origin->volume);
        return 0;
    }
    forking->start = TAKE(origin->volume);
    return volume_link(forking->start, LINK_BASE, &origin->volume);
}

static int make_one(struct session *session, struct forking *forking, const char *name)
{
    AUTO(volume) struct volume *volume = volume_copy(forking->start);
    bool from_base = !forking->origin.moment && (forking->tree || *forking->from);
    TRY(ancestry_begin(volume, &forking->origin, from_base));
    TRY(scanner_name_branch(volume, name));
    TRY(volume_keep(volume));
    const char *worktree = session->repo.worktree;
    bool nested = *forking->at && forking->names->count > 1;
    struct ws fields = {
        .name = xstrdup(name),
        .parent = xstrdup(forking->parent ? forking->parent->name : ""),
        .worktree = forking->parent ? ws_worktree(forking->parent, worktree) : xstrdup(worktree),
        .at = nested ? path_join(forking->at, name) : xstrdup(forking->at),
        .created = clock_wall(),
        .read_only = forking->read_only,
        .trial = forking->trial,
        .owner = forking->trial ? session : NULL,
        .volume = TAKE(volume),
    };
    struct proc_stat maker;
    if (forking->trial && proc_stat(session->peer, &maker)) {
        fields.maker = session->peer;
        fields.maker_started = maker.started;
    }
    fields.made_at = *fields.at && ws_place_is_missing(fields.at);
    strings_add_all(&fields.writable, (const char *const *)forking->writable->items);
    struct ws *ws = ws_new(session->registry, &fields);
    VEC_PUSH(&forking->made, ws);
    settings_limit(ws);
    AUTO(workspace) struct workspace made = ws_describe(ws, &session->paths);
    ws_locate_index(ws, made.path, false);
    return ws_mount(ws, &session->paths, NULL);
}

static int make_all(struct session *session, struct forking *forking)
{
    struct registry *registry = session->registry;
    LOCKED(&registry->change_lock);
    int r = check_names(registry, forking->names);
    for (size_t i = 0; i < forking->names->count && r >= 0; i++)
        r = make_one(session, forking, forking->names->items[i]);
    if (r >= 0)
        r = registry_add(registry, &forking->made);
    if (r >= 0)
        return 0;
    KEEP_ERROR;
    VEC_EACH (ws, &forking->made) {
        ws_unmount(*ws, true);
        ws_vacate(*ws, NULL);
    }
    return r;
}

static int perform(struct session *session, struct forking *forking)
{
    const struct repo *repo;
    TRY(check_names(session->registry, forking->names));
    TRY(check_patterns(forking->writable));
    TRY(device_check());
    TRY(session_repo(session, &repo));
    TRY(settings_apply(session->registry, repo, &(struct settings){ 0 }));
    TRY(find_start(session, forking));
    return make_all(session, forking);
}

int serve_fork(struct session *session, const struct strings *names, const char *from,
               const char *rev, struct held *tree, const char *at, bool read_only,
               const struct strings *writable, bool advise, struct workspaces *out)
{
    AUTO(forking)
    struct forking forking = { names, writable, from, rev, at, tree, read_only, advise };
    if (!names->count || (*at && *at != '/'))
        return request_malformed();
    TRY(perform(session, &forking));
    VEC_EACH (ws, &forking.made)
        VEC_PUSH(out, ws_describe(*ws, &session->paths));
    return 0;
}

int serve_fork_trial(struct session *session, const char *name, struct held *tree,
                     struct workspace *out)
{
    AUTO(strings) struct strings names = { 0 };
    const struct strings anywhere = { 0 };
    strings_add(&names, name);
    AUTO(forking) struct forking forking = { &names, &anywhere, "", "", "", tree, .trial = true };
    session->made_trials = true;
    TRY(perform(session, &forking));
    *out = ws_describe(forking.made.items[0], &session->paths);
    return 0;
}
