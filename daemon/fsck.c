/* Checking the store and every tree that a person can ask for. */
#include "daemon/points.h"
#include "daemon/session.h"
#include "util/idmap.h"

struct checking {
    struct session *session;
    struct faults *out;
    const char *name; /* of the tree that is being checked */
    struct idmap seen;
};

static void report(void *context, const char *path, const char *fault)
{
    struct checking *checking = context;
    VEC_PUSH(checking->out,
             (struct fault){ xstrdup(checking->name), xstrdup(path ? path : ""), xstrdup(fault) });
}

/* `found` is the result of looking the volume up. */
static void check_tree(struct checking *checking, const struct ws *ws, const char *point, int found,
                       struct volume *volume)
{
    if (found >= 0 && (*idmap_insert(&checking->seen, volume_id(volume)))++)
        return;
    AUTO(mem) char *name = xformat("%s%s%s", ws->name, *point ? "@" : "", point);
    AUTO(mem) char *progress = xformat("Checking %s", name);
    checking->name = name;
    session_tell(checking->session, REPLY_PROGRESS, progress);
    int r = found < 0 ? found : volume_check(volume, report, checking);
    if (r < 0)
        report(checking, NULL, error_text(r));
    checking->name = "";
}

static int check_workspace(struct checking *checking, struct ws *ws)
{
    AUTO(snapshots) struct snapshots snapshots = { 0 };
    AUTO(volume) struct volume *base = NULL;
    check_tree(checking, ws, "", 0, ws->volume);
    int found = volume_link(ws->volume, LINK_BASE, &base);
    check_tree(checking, ws, "base", found, base);
    TRY(point_snapshots(ws, &snapshots));
    VEC_EACH (snapshot, &snapshots) {
        AUTO(state) struct state kept = { 0 };
        found = point_find_snapshot(ws, snapshot->label, &kept);
        if (found != -ENOENT)
            check_tree(checking, ws, snapshot->label, found, kept.volume);
    }
    return 0;
}

int serve_fsck(struct session *session, struct faults *out)
{
    struct checking checking = { session, out, "" };
    int r = store_check(session->registry->store, report, &checking);
    if (r < 0)
        report(&checking, NULL, error_text(r));
    AUTO(ws_list) struct ws_list all = registry_list(session->registry);
    VEC_EACH (ws, &all)
        if ((r = check_workspace(&checking, *ws)) < 0)
            report(&checking, NULL, error_text(r));
    idmap_drop(&checking.seen);
    session_tell(session, REPLY_PROGRESS, "");
    return 0;
}
