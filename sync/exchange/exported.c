#include "sync/exchange/exported.h"

#include <inttypes.h>

#include "sync/git/commits.h"
#include "util/error.h"

#define NOTE_SYNCED "synced/parcel" /* in the tree that LINK_SYNCED leads to */
#define SAME_WORK "same-work/%s"

static int set_id(struct view *view, const char *name, const struct oid *id)
{
    AUTO(buf) struct buf note = { 0 };
    buf_printf(&note, "%s\n", id->hex);
    return view_set_note(view, name, &note);
}

static int get_id(struct view *view, const char *name, struct oid *out)
{
    AUTO(buf) struct buf note = { 0 };
    TRY(view_probe_note(view, name, &note));
    oid_parse(buf_text(&note), out);
    return 0;
}

/* Or every earlier one would be kept. */
static int cut_links(struct view *files)
{
    TRY(view_set_link(files, LINK_EXPORTED, NULL));
    return view_set_link(files, LINK_SYNCED, NULL);
}

int exported_record(struct view *files, const struct workspace *workspace, const struct oid *commit)
{
    struct client *client = view_client(files);
    AUTO(view) struct view *live = NULL;
    TRY(cut_links(files));
    TRY(set_id(files, NOTE_EXPORTED, commit));
    TRY(view_live(client, workspace->name, &live));
    TRY(view_set_link(live, LINK_EXPORTED, files));
    return client_sync(client);
}

int exported_files(const struct repo *repo, struct view *now, struct view **out)
{
    AUTO(view) struct view *files = NULL;
    struct oid commit;
    TRY(view_link(now, LINK_EXPORTED, &files));
    TRY(get_id(files, NOTE_EXPORTED, &commit));
    if (oid_set(&commit)) {
        AUTO(buf) struct buf holder = { 0 };
        const char *const *args = ARGV("for-each-ref", "--count=1", "--contains", commit.hex,
                                       "refs/heads", "refs/tags", "refs/remotes");
        AUTO(object_reader) struct object_reader objects = { repo };
        struct object_info info;
        int r = repo_git(repo, args, NULL, &holder);
        if (r < 0 && object_stat(&objects, commit.hex, &info) != -ENOENT)
            return r;
        if (!holder.len)
            return fail(ENOENT, "no branch holds the commit %s any more", commit.hex);
    }
    *out = TAKE(files);
    return 0;
}

static char *note_name(const struct workspace *workspace, const char *name)
{
    return xformat("of/%" PRIu64 "/exchange/%s", workspace->id, name);
}

int exported_recall_all(struct client *client, const struct workspace *workspace, const char *name,
                        struct oids *out)
{
    AUTO(view) struct view *catalog = NULL;
    AUTO(mem) char *key = note_name(workspace, name);
    AUTO(buf) struct buf note = { 0 };
    TRY(view_catalog(client, &catalog));
    TRY(view_probe_note(catalog, key, &note));
    struct oid id;
    for (char *rest = note.data, *line; (line = strsep(&rest, "\n")) && oid_parse(line, &id);)
        VEC_PUSH(out, id);
    return 0;
}

int exported_recall(struct client *client, const struct workspace *workspace, const char *name,
                    struct oid *out)
{
    AUTO(vec) struct oids ids = { 0 };
    TRY(exported_recall_all(client, workspace, name, &ids));
    *out = ids.count ? *ids.items : (struct oid){ 0 };
    return 0;
}

int exported_remember_all(struct client *client, const struct workspace *workspace,
                          const char *name, const struct oids *ids)
{
    AUTO(view) struct view *catalog = NULL;
    AUTO(mem) char *key = note_name(workspace, name);
    AUTO(buf) struct buf note = { 0 };
    revs_add_all(&note, ids, false);
    TRY(view_catalog(client, &catalog));
    TRY(view_set_note(catalog, key, &note));
    return client_sync(client);
}

int exported_remember(struct client *client, const struct workspace *workspace, const char *name,
                      const struct oid *id)
{
    return exported_remember_all(client, workspace, name, OIDS_OF(id));
}

int synced_record(struct view *workspace, struct view *files, const struct oid *ws_commit)
{
    AUTO(view) struct view *then = NULL;
    TRY(view_copy(files, &then));
    TRY(cut_links(then));
    TRY(set_id(then, NOTE_SYNCED, ws_commit));
    return view_set_link(workspace, LINK_SYNCED, then);
}

static int files_differ(struct export *export, struct view *before, struct view *after, bool *out)
{
    AUTO(changeset) struct changeset set = { 0 };
    AUTO(strings) struct strings masked = { 0 };
    struct changeset_request request = { export->gate.checkout, before, after,
                                         export->base.inherited.scan };
    TRY(changeset_make(&request, &set));
    changeset_omit_ignored(&set, &masked);
    *out = set.count;
    return 0;
}

static int read_head(struct view *view, const char *prefix, struct oid *out)
{
    AUTO(gitdir) struct gitdir dir = { 0 };
    int r = gitdir_read(view, prefix, &dir);
    *out = dir.head;
    return r == -ENOENT ? 0 : r;
}

int synced_read(struct export *export, struct synced *out)
{
    AUTO(view) struct view *then = NULL;
    AUTO(view) struct view *old_base = NULL;
    AUTO(view) struct view *base = NULL;
    *out = (struct synced){ .worked = true };
    int r = view_link(export->now, LINK_SYNCED, &then);
    if (r < 0)
        return r == -ENOENT ? 0 : r;
    TRY(get_id(then, NOTE_SYNCED, &out->ws_commit));
    TRY(view_link(then, LINK_BASE, &old_base));
    TRY(view_link(export->now, LINK_BASE, &base));
    TRY(files_differ(export, old_base, base, &out->base_moved));
    TRY(files_differ(export, then, export->now, &out->worked));
    VEC_EACH (checkout, &export->base.inherited.layout) {
        struct oid before, after;
        TRY(read_head(then, checkout->prefix, &before));
        TRY(read_head(export->now, checkout->prefix, &after));
        out->worked |= !oid_equal(&before, &after);
    }
    return 0;
}

int synced_will_push(struct export *export, const struct oid *ws_commit)
{
    return exported_remember(view_client(export->now), export->workspace, ws_commit->hex,
                             ws_commit);
}

int synced_was_pushed(struct export *export, const struct oid *ws_commit)
{
    struct oid kept;
    TRY(exported_recall(view_client(export->now), export->workspace, ws_commit->hex, &kept));
    return oid_set(&kept);
}

int synced_first_with_work(struct client *client, const struct workspace *workspace,
                           const struct oid *ws_commit, struct oid *out)
{
    AUTO(mem) char *name = xformat(SAME_WORK, ws_commit->hex);
    TRY(exported_recall(client, workspace, name, out));
    *out = oid_set(out) ? *out : *ws_commit;
    return 0;
}

int synced_note_same_work(struct client *client, const struct workspace *workspace,
                          const struct oid *ws_commit, const struct oid *first)
{
    AUTO(mem) char *name = xformat(SAME_WORK, ws_commit->hex);
    return oid_set(first) ? exported_remember(client, workspace, name, first) : 0;
}
