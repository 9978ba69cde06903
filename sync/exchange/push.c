/* The workspace commit is made in a quarantine, and every object that the remote lacks is read
 * before the first is sent. */
#include "sync/exchange/exported.h"
#include "sync/exchange/remote_comments.h"
#include "sync/exchange/transfer.h"
#include "sync/exchange/ws_commit.h"
#include "sync/git/remote.h"
#include "sync/gitdir/lfs.h"
#include "sync/log/remote_steps.h"
#include "util/error.h"
#include "util/text.h"

struct push {
    const struct transfer_request *request;
    struct export export;
    struct repo_pair top;
    struct remote remote;
    struct manifest manifest;
    struct tree_edits files; /* of the workspace commit */
    struct commented commented;
    struct comments comments;
    struct oid same_work; /* if only the comments have changed */
};

static void push_drop(struct push *push)
{
    comments_drop(&push->comments);
    tree_edits_drop(&push->files);
    manifest_drop(&push->manifest);
    remote_drop(&push->remote);
    repo_pair_drop(&push->top);
    export_drop(&push->export);
}

static int enclose(struct push *push, const char *path, const struct buf *bytes)
{
    struct oid id;
    TRY(quarantine_put(&push->top.q, "blob", bytes, &id));
    tree_edits_add(&push->files, path, S_IFREG | 0644, &id);
    return 0;
}

static int enclose_lfs(struct push *push, struct repo_pair *pair, const struct refs *objects)
{
    AUTO(refs) struct refs wanted = { 0 };
    TRY(lfs_pointers(&pair->q, objects, &wanted));
    VEC_EACH (object, &wanted) {
        AUTO(mem) char *path = repo_pair_path(pair, object->name);
        AUTO(mem) char *place = xformat(WS_COMMIT_LFS, object->id.hex);
        AUTO(buf) struct buf bytes = { 0 };
        int r = lfs_stream(pair, &object->id, buf_collect,
                           &(struct buf_collector){ &bytes, QUARANTINE_BLOB_MAX });
        if (r == -ENOENT)
            findings_add(push->export.gate.findings, FINDING_NOTE, path, LFS_ABSENT);
        else if (r == -EFBIG)
            return fail(r, "%s is larger than %s, too large to push", path,
                        text_size(QUARANTINE_BLOB_MAX).text);
        else if (r == 0 &&
                 secret_known_found(push->export.gate.secrets.known, buf_text(&bytes), bytes.len))
            gate_hold(&push->export.gate, path, GATE_REAL_VALUE);
        else
            TRY(r < 0 ? r : enclose(push, place, &bytes));
    }
    return 0;
}

/* A submodule's history belongs to another remote, so only what is new in it travels. */
static int enclose_submodule(struct push *push, struct repo_pair *pair, const struct refs *objects)
{
    AUTO(buf) struct buf pack = { 0 };
    AUTO(buf) struct buf bytes = { 0 };
    AUTO(mem) char *place = xformat(WS_COMMIT_PACK, push->manifest.count - 1);
    TRY(gate_objects(&push->export.gate, pair, objects, "take it out of that commit"));
    if (!objects->count || findings_block(push->export.gate.findings))
        return 0;
    TRY(quarantine_pack(&pair->q, objects, &pack));
    TRY(quarantine_read_pack(&pair->q, pack.data, "pack", &bytes));
    return enclose(push, place, &bytes);
}

static int add_checkout(struct push *push, struct repo_pair *pair)
{
    struct checkout_commits state;
    TRY(checkout_commits_capture(&push->export, pair, &state));
    if (pair != &push->top && checkout_commits_are_plain(&state))
        return 0;
    manifest_add(&push->manifest, pair->checkout->prefix, &state);
    export_note_busy(&push->export, pair);

    AUTO(buf) struct buf revs = { 0 };
    AUTO(refs) struct refs commits = { 0 };
    AUTO(refs) struct refs objects = { 0 };
    revs_add(&revs, &state.base, false);
    revs_add(&revs, &state.work, false);
    revs_add(&revs, &state.start, true);
    TRY(commits_objects(&pair->q, &revs, EXCEPT_NONE, &objects));
    TRY(repo_pair_exclude_inherited(pair, &revs));
    TRY(commits_list(&pair->q, &revs, EXCEPT_HOST, &commits));
    TRY(gate_commits_crossing(&push->export.gate, pair, &commits));
    TRY(enclose_lfs(push, pair, &objects));
    if (pair != &push->top)
        return enclose_submodule(push, pair, &objects);
    return findings_block(push->export.gate.findings) ? 0
                                                      : quarantine_pack(&pair->q, &objects, NULL);
}

static int add_checkouts(struct push *push)
{
    struct export *export = &push->export;
    const struct scan_layout *layout = &export->base.inherited.layout;
    TRY(add_checkout(push, &push->top));
    for (size_t i = 1; i < layout->count; i++) {
        if (!export_takes_checkout(export, &layout->items[i]))
            continue;
        AUTO(repo_pair) struct repo_pair pair = { 0 };
        TRY(repo_pair_read(export->base.inherited.scan, &layout->items[i], export->now, &pair));
        TRY(repo_pair_open(&pair, checkout_repo(export->gate.checkout)));
        TRY(add_checkout(push, &pair));
    }
    return 0;
}

static int enclose_comments(struct push *push)
{
    AUTO(buf) struct buf text = { 0 };
    TRY(comments_read(&push->commented, push->export.now, true, &push->comments));
    if (!push->comments.count)
        return 0;
    if (oid_set(&push->same_work)) {
        AUTO(buf) struct buf line = { 0 };
        revs_add(&line, &push->same_work, false);
        TRY(enclose(push, WS_COMMIT_SAME_WORK, &line));
    }
    TRY(remote_comments_encode(&push->comments, &text));
    return enclose(push, WS_COMMIT_COMMENTS, &text);
}

static int make_ws_commit(struct push *push, struct oid *out)
{
    const char *name = push->request->name;
    AUTO(buf) struct buf manifest = { 0 };
    AUTO(buf) struct buf steps = { 0 };
    TRY(add_checkouts(push));
    manifest_encode(&push->manifest, &manifest);
    TRY(enclose(push, WS_COMMIT_MANIFEST, &manifest));
    TRY(remote_steps_export(view_client(push->export.now), name, push->export.gate.checkout,
                            &steps));
    TRY(enclose(push, WS_COMMIT_STEPS, &steps));
    TRY(enclose_comments(push));
    struct oid tree;
    const struct checkout_commits *top = push->manifest.items;
    AUTO(mem) char *message = xformat("wsfs workspace %s", push->request->remote_name);
    TRY(tree_edit(&push->top.q, &(struct oid){ 0 }, &push->files, &tree));
    return commits_make(&push->top.q, &tree, (struct oid[]){ top->work, top->base }, 2, message,
                        out);
}

static int check_outgoing(struct push *push, const struct oid *ws_commit)
{
    AUTO(buf) struct buf revs = { 0 };
    AUTO(refs) struct refs objects = { 0 };
    AUTO(mem)
    char *advice =
        xformat("%s does not have that commit, and wsfs sends no secret", push->remote.label);
    revs_add(&revs, ws_commit, false);
    TRY(remote_exclude(&push->remote, &revs));
    TRY(commits_objects(&push->top.q, &revs, EXCEPT_NONE, &objects));
    return gate_objects(&push->export.gate, &push->top, &objects, advice);
}

static int refuse_newer(struct push *push)
{
    const struct transfer_request *request = push->request;
    findings_add(push->export.gate.findings, FINDING_REFUSED, "",
                 "%s has a push of '%s' that this workspace has not seen; pull that first, push "
                 "under another name with --as, or replace it with --force",
                 push->remote.label, request->remote_name);
    return 0;
}

/* 1 if there is something to send, and it may replace what is there. */
static int should_send(struct push *push, struct transfer_result *out)
{
    struct oid there = remote_find(&push->remote, out->ref);
    if (!oid_set(&there))
        return 1;
    struct synced synced;
    TRY(synced_read(&push->export, &synced));
    if (oid_equal(&there, &synced.ws_commit)) {
        int commented = comments_differ_from_synced(&push->commented);
        TRY(commented);
        bool same_work = !synced.worked && !synced.base_moved;
        if (same_work)
            TRY(synced_first_with_work(push->commented.client, push->request->workspace, &there,
                                       &push->same_work));
        out->up_to_date = same_work && !commented;
        out->ws_commit = there;
        return !out->up_to_date;
    }
    int ours = synced_was_pushed(&push->export, &there);
    if (ours || push->request->force)
        return ours < 0 ? ours : 1;
    return refuse_newer(push);
}

/* The other machine cannot tell, and takes them for work. */
static void note_doubts(struct export *export)
{
    MAP_EACH (slot, &export->base.doubts)
        if (changeset_find(&export->changes, slot->key))
            findings_add(export->gate.findings, FINDING_NOTE, slot->key, "%s",
                         (const char *)slot->value);
}

int transfer_push(struct client *client, const struct transfer_request *request,
                  struct transfer_result *out)
{
    *out = (struct transfer_result){ .ref = xformat(REMOTE_PREFIX "%s", request->remote_name) };
    AUTO(push)
    struct push push = {
        .request = request,
        .export = { request->workspace,
                    { request->checkout, &out->findings },
                    .leaves_machine = true },
        .commented = { client, request->checkout, request->workspace },
    };
    struct export *export = &push.export;
    TRY(export_begin(export, client));
    TRY(base_require_sound(&export->base, ""));
    TRY(repo_pair_read(export->base.inherited.scan, export->base.inherited.layout.items,
                       export->now, &push.top));
    TRY(repo_pair_open(&push.top, checkout_repo(request->checkout)));
    TRY(remote_open(&push.top.q, request->remote, true, &push.remote));
    out->remote = xstrdup(push.remote.label);
    int send = should_send(&push, out);
    if (send <= 0)
        return send;
    TRY(make_ws_commit(&push, &out->ws_commit));
    TRY(check_outgoing(&push, &out->ws_commit));
    TRY(export_note_git_work(export));
    note_doubts(export);
    if (request->dry_run || findings_block(&out->findings))
        return 0;
    TRY(synced_will_push(export, &out->ws_commit));
    TRY(synced_note_same_work(client, request->workspace, &out->ws_commit, &push.same_work));
    int r = remote_push(&push.remote, out->ref, &out->ws_commit);
    if (r < 0)
        return r == -ESTALE ? refuse_newer(&push) : r;
    AUTO(view) struct view *live = NULL;
    TRY(view_live(client, request->name, &live));
    TRY(synced_record(live, export->now, &out->ws_commit));
    TRY(comments_note_synced(&push.commented, &push.comments));
    return export_finish(export, &(struct oid){ 0 });
}
