#include "sync/apply/last_merge.h"

#include "client/view_ops.h"
#include "util/error.h"
#include "util/text.h"

#define NOTE_RECORD "merge"
#define LINK_SHARED_OLD "shared/%s/old"
#define LINK_SHARED_NEW "shared/%s/new"

static const char *const view_links[LAST_MERGE_VIEWS] = { "before", "after", "old", "new" };

static char *catalog_name(const struct repo *repo, const char *which)
{
    return xformat("merge/%s/%s", which, repo_worktree_name(repo));
}

int last_merge_prepare(const struct repo *repo, struct client *client,
                       const struct last_merge *record)
{
    AUTO(view) struct view *holder = NULL;
    AUTO(view) struct view *catalog = NULL;
    TRY(view_empty(client, &holder));
    TRY(view_catalog(client, &catalog));
    AUTO(buf) struct buf note = { 0 };
    wire_put(&note, record->id);
    wire_put_text(&note, record->workspace);
    wire_put(&note, record->workspace_id);
    VEC_EACH (base, &record->shared) {
        AUTO(mem) char *old = xformat(LINK_SHARED_OLD, base->workspace);
        AUTO(mem) char *new = xformat(LINK_SHARED_NEW, base->workspace);
        wire_put_text(&note, base->workspace);
        wire_put(&note, base->workspace_id);
        TRY(view_set_link(holder, old, base->old));
        TRY(view_set_link(holder, new, base->new));
    }
    TRY(view_set_note(holder, NOTE_RECORD, &note));
    for (int i = 0; i < LAST_MERGE_VIEWS; i++)
        if (record->views[i])
            TRY(view_set_link(holder, view_links[i], record->views[i]));
    AUTO(mem) char *name = catalog_name(repo, "pending");
    TRY(view_set_link(catalog, name, holder));
    return client_sync(client);
}

static int decode(struct view *holder, struct last_merge *out)
{
    AUTO(buf) struct buf note = { 0 };
    TRY(view_note(holder, NOTE_RECORD, &note));
    struct wire in = wire_from(note.data, note.len);
    out->id = wire_get(&in);
    out->workspace = xstrdup(wire_get_text(&in));
    out->workspace_id = wire_get(&in);
    while (in.left && !in.bad) {
        VEC_PUSH(&out->shared, (struct shared_base){ xstrdup(wire_get_text(&in)) });
        struct shared_base *base = &out->shared.items[out->shared.count - 1];
        AUTO(mem) char *old = xformat(LINK_SHARED_OLD, base->workspace);
        AUTO(mem) char *new = xformat(LINK_SHARED_NEW, base->workspace);
        base->workspace_id = wire_get(&in);
        TRY(view_probe_link(holder, old, &base->old));
        TRY(view_link(holder, new, &base->new));
    }
    if (in.bad)
        return fail(EBADMSG, "the record of the last merge is damaged; run 'wsfs fsck'");
    for (int i = 0; i < LAST_MERGE_VIEWS; i++)
        TRY(view_probe_link(holder, view_links[i], &out->views[i]));
    return 0;
}

int last_merge_workspace(struct client *client, const char *name, uint64_t id, struct view **out)
{
    *out = NULL;
    AUTO(workspace) struct workspace workspace = { 0 };
    int r = workspace_get(client, name, &workspace);
    if (r < 0 || workspace.id != id)
        return r == -ENOENT ? 0 : r;
    return view_live(client, name, out);
}

DEFINE_LIST_DROP(shared_bases, base, free(base->workspace), view_drop(&base->old),
                 view_drop(&base->new))

int shared_bases_move(struct client *client, const struct shared_bases *bases)
{
    VEC_EACH (base, bases) {
        AUTO(view) struct view *live = NULL;
        TRY(last_merge_workspace(client, base->workspace, base->workspace_id, &live));
        TRY(live ? view_set_link(live, LINK_BASE, base->new) : 0);
    }
    return 0;
}

int last_merge_finish(const struct repo *repo, struct client *client)
{
    AUTO(mem) char *pending = catalog_name(repo, "pending");
    AUTO(mem) char *last = catalog_name(repo, "last");
    AUTO(view) struct view *catalog = NULL;
    AUTO(view) struct view *holder = NULL;
    TRY(view_catalog(client, &catalog));
    TRY(view_probe_link(catalog, pending, &holder));
    if (!holder)
        return client_sync(client);
    AUTO(last_merge) struct last_merge record = { 0 };
    TRY(decode(holder, &record));
    AUTO(view) struct view *live = NULL;
    TRY(last_merge_workspace(client, record.workspace, record.workspace_id, &live));
    TRY(shared_bases_move(client, &record.shared));
    if (live && record.views[LAST_MERGE_NEW_BASE])
        TRY(view_set_link(live, LINK_BASE, record.views[LAST_MERGE_NEW_BASE]));
    TRY(view_set_link(catalog, last, record.views[LAST_MERGE_AFTER] ? holder : NULL));
    TRY(view_set_link(catalog, pending, NULL));
    return client_sync(client);
}

int last_merge_read(const struct repo *repo, struct client *client, struct last_merge *out)
{
    AUTO(mem) char *name = catalog_name(repo, "last");
    AUTO(view) struct view *catalog = NULL;
    AUTO(view) struct view *holder = NULL;
    TRY(view_catalog(client, &catalog));
    TRY(view_link(catalog, name, &holder));
    return decode(holder, out);
}

void last_merge_drop(struct last_merge *record)
{
    for (int i = 0; i < LAST_MERGE_VIEWS; i++)
        view_drop(&record->views[i]);
    free(record->workspace);
    shared_bases_drop(&record->shared);
}
