#include "sync/exchange/exported.h"

#include <inttypes.h>

#include "sync/exchange/unsaved.h"
#include "sync/gitdir/update_gitdir.h"
#include "util/error.h"

#define LINK_DELIVERED "delivered"
#define NOTE_DELIVERED "delivered/commit" /* in the tree that the link leads to */
#define NOTE_SYNCED "synced/parcel"       /* in that of LINK_SYNCED */

static int set_id(struct view *view, const char *name, const struct oid *id)
{
    AUTO(buf) struct buf note = { 0 };
    buf_printf(&note, "%s\n", id->hex);
    return view_set_note(view, name, &note);
}

static int get_id(struct view *view, const char *name, struct oid *out)
{
    AUTO(buf) struct buf note = { 0 };
    int r = view_note(view, name, &note);
    oid_parse(buf_text(&note), out);
    return r == -ENOENT ? 0 : r;
}

/* Or every earlier one would be kept. */
static int cut_links(struct view *files)
{
    TRY(view_set_link(files, LINK_DELIVERED, NULL));
    return view_set_link(files, LINK_SYNCED, NULL);
}

int delivery_record(struct view *files, const struct workspace *workspace, const struct oid *commit)
{
    struct client *client = view_client(files);
    AUTO(view) struct view *live = NULL;
    TRY(cut_links(files));
    TRY(set_id(files, NOTE_DELIVERED, commit));
    TRY(view_live(client, workspace->name, &live));
    TRY(view_set_link(live, LINK_DELIVERED, files));
    return client_sync(client);
}

int unsaved_delivered(const struct repo *repo, struct view *now, struct view **out)
{
    AUTO(view) struct view *files = NULL;
    struct oid commit;
    TRY(view_link(now, LINK_DELIVERED, &files));
    TRY(get_id(files, NOTE_DELIVERED, &commit));
    if (oid_set(&commit)) {
        AUTO(buf) struct buf holder = { 0 };
        const char *const *args = GIT_ARGS("for-each-ref", "--count=1", "--contains", commit.hex,
                                           "refs/heads", "refs/tags", "refs/remotes");
        AUTO(buf) struct buf complaint = { 0 };
        TRY(repo_git_status(repo,
                            &(struct git_call){ .args = args, .out = &holder, .err = &complaint }));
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

int delivery_recall(struct client *client, const struct workspace *workspace, const char *name,
                    struct oid *out)
{
    AUTO(view) struct view *catalog = NULL;
    AUTO(mem) char *note = note_name(workspace, name);
    TRY(view_catalog(client, &catalog));
    return get_id(catalog, note, out);
}

int delivery_remember(struct client *client, const struct workspace *workspace, const char *name,
                      const struct oid *id)
{
    AUTO(view) struct view *catalog = NULL;
    AUTO(mem) char *note = note_name(workspace, name);
    TRY(view_catalog(client, &catalog));
    TRY(set_id(catalog, note, id));
    return client_sync(client);
}

int synced_record(struct view *workspace, struct view *files, const struct oid *parcel)
{
    AUTO(view) struct view *then = NULL;
    TRY(view_copy(files, &then));
    TRY(cut_links(then));
    TRY(set_id(then, NOTE_SYNCED, parcel));
    return view_set_link(workspace, LINK_SYNCED, then);
}

static int files_differ(struct carry *carry, struct view *before, struct view *after, bool *out)
{
    AUTO(changeset) struct changeset set = { 0 };
    AUTO(strings) struct strings masked = { 0 };
    struct changeset_request request = { carry->checkout, before, after, carry->heritage.scan };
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

int synced_read(struct carry *carry, struct synced *out)
{
    AUTO(view) struct view *then = NULL;
    AUTO(view) struct view *old_base = NULL;
    AUTO(view) struct view *base = NULL;
    *out = (struct synced){ .worked = true };
    int r = view_link(carry->now, LINK_SYNCED, &then);
    if (r < 0)
        return r == -ENOENT ? 0 : r;
    TRY(get_id(then, NOTE_SYNCED, &out->parcel));
    TRY(view_link(then, LINK_BASE, &old_base));
    TRY(view_link(carry->now, LINK_BASE, &base));
    TRY(files_differ(carry, old_base, base, &out->base_moved));
    TRY(files_differ(carry, then, carry->now, &out->worked));
    VEC_EACH (checkout, &carry->heritage.layout) {
        struct oid before, after;
        TRY(read_head(then, checkout->prefix, &before));
        TRY(read_head(carry->now, checkout->prefix, &after));
        out->worked |= !oid_equal(&before, &after);
    }
    return 0;
}

int synced_will_push(struct carry *carry, const struct oid *parcel)
{
    return delivery_remember(view_client(carry->now), carry->workspace, parcel->hex, parcel);
}

int synced_was_pushed(struct carry *carry, const struct oid *parcel)
{
    struct oid kept;
    TRY(delivery_recall(view_client(carry->now), carry->workspace, parcel->hex, &kept));
    return oid_set(&kept);
}
