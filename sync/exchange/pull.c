/* A workspace commit is trusted no more than an agent. A new workspace starts from the latest of
 * its commits that the repository's own refs reach, and all the rest goes into the workspace alone,
 * where a merge judges it like any other work. Nothing is made until the whole of it has passed. */
#include "client/view_ops.h"
#include "sync/apply/whole_step.h"
#include "sync/exchange/exported.h"
#include "sync/exchange/remote_comments.h"
#include "sync/exchange/transfer.h"
#include "sync/exchange/unpack.h"
#include "sync/git/remote.h"
#include "sync/log/remote_steps.h"
#include "util/error.h"
#include "util/text.h"

enum {
    MANIFEST_MAX = 1 << 20,
    NAMED_MAX = 20,
};

struct pull {
    const struct transfer_request *request;
    struct client *client;
    struct quarantine q;
    struct remote remote;
    struct manifest manifest;
    struct buf steps;
    struct comments comments;
    struct oid same_work; /* as the workspace commit says, or zero */
    bool fetched;
    struct export export;
    struct unpacking job;
};

static void pull_drop(struct pull *pull)
{
    view_drop(&pull->job.base);
    view_drop(&pull->job.files);
    export_drop(&pull->export);
    comments_drop(&pull->comments);
    buf_drop(&pull->steps);
    manifest_drop(&pull->manifest);
    remote_drop(&pull->remote);
    quarantine_drop(&pull->q);
}

static int explain_absence(const struct pull *pull)
{
    AUTO(strings) struct strings names = { 0 };
    VEC_EACH (ref, &pull->remote.refs)
        if (text_starts(ref->name, REMOTE_PREFIX))
            strings_add(&names, ref->name + strlen(REMOTE_PREFIX));
    AUTO(mem) char *some = text_name_some(&names, NAMED_MAX);
    return fail(ENOENT, "%s has no workspace '%s'; %s%s", pull->remote.label,
                pull->request->remote_name,
                names.count ? "it has " : "run 'wsfs push' where that is", some);
}

static int read_comments(struct pull *pull)
{
    AUTO(buf) struct buf text = { 0 };
    int r = ws_commit_read(&pull->q, &pull->job.ws_commit, WS_COMMIT_COMMENTS, REMOTE_COMMENTS_MAX,
                           &text);
    if (r == -EFBIG)
        return fail(r, "its comments are larger than %s", text_size(REMOTE_COMMENTS_MAX).text);
    if (r < 0)
        return r == -ENOENT ? 0 : r;
    TRY(remote_comments_decode(&text, &pull->comments));
    buf_resize(&text, 0);
    r = ws_commit_read(&pull->q, &pull->job.ws_commit, WS_COMMIT_SAME_WORK, MANIFEST_MAX, &text);
    if (r < 0)
        return r == -ENOENT ? 0 : r;
    return oid_parse(buf_text(&text), &pull->same_work) ? 0
                                                        : fail(EBADMSG, "its comments are damaged");
}

static int fetch_ws_commit(struct pull *pull)
{
    if (pull->fetched)
        return 0;
    const struct oid *ws_commit = &pull->job.ws_commit;
    AUTO(buf) struct buf ids = { 0 };
    AUTO(buf) struct buf manifest = { 0 };
    AUTO(buf) struct buf steps = { 0 };
    struct object_info info;
    revs_add(&ids, ws_commit, false);
    TRY(remote_fetch(&pull->remote, &ids));
    int r = object_stat(&pull->q.objects, ws_commit->hex, &info);
    if (r == 0)
        r = text_equal(info.type, "commit")
                ? ws_commit_read(&pull->q, ws_commit, WS_COMMIT_MANIFEST, MANIFEST_MAX, &manifest)
                : fail_bare(ENOENT);
    if (r < 0)
        return r == -ENOENT ? fail(EBADMSG, "'wsfs push' did not write it") : r;
    TRY(manifest_decode(&manifest, &pull->manifest));
    /* Or it could name a commit that only this machine has, such as a stash. */
    int has_base = commits_contain(&pull->q, ws_commit, &pull->manifest.items->base);
    int has_both = has_base <= 0
                       ? has_base
                       : commits_contain(&pull->q, ws_commit, &pull->manifest.items->work);
    TRY(has_both);
    if (!has_both)
        return fail(EBADMSG, "its manifest names commits that it does not have");
    r = ws_commit_read(&pull->q, ws_commit, WS_COMMIT_STEPS, REMOTE_STEPS_MAX, &steps);
    if (r < 0)
        return r == -ENOENT ? fail(EBADMSG, "its list of steps is missing") : r;
    TRY(remote_steps_import(&steps, &pull->steps));
    TRY(read_comments(pull));
    pull->fetched = true;
    return 0;
}

/* The latest commit behind `start` that the repository's refs reach, or zero. */
static int find_anchor(struct quarantine *q, const struct oid *start, struct oid *out)
{
    int known = commits_on_host(q, start);
    *out = known > 0 ? *start : (struct oid){ 0 };
    if (known)
        return MIN(known, 0);
    AUTO(buf) struct buf text = { 0 };
    TRY(repo_git(&q->git,
                 ARGV("rev-list", "--boundary", "--date-order", start->hex, "--not", HOST_REFS,
                      oid_set(&q->head) ? q->head.hex : NULL),
                 NULL, &text));
    const char *boundary = strchr(buf_text(&text), '-');
    if (boundary)
        oid_parse(boundary + 1, out);
    if (!boundary && oid_set(&q->head))
        return fail(EBADMSG, "it has no commit in common with this repository");
    return 0;
}

static int begin_fresh(struct pull *pull)
{
    struct export *export = &pull->export;
    struct oid anchor;
    TRY(find_anchor(&pull->q, &pull->manifest.items->start, &anchor));
    if (!oid_equal(&anchor, &pull->manifest.items->start))
        findings_add(export->gate.findings, FINDING_NOTE, "",
                     "it was forked from the commit %.12s, which no ref here reaches; 'wsfs diff' "
                     "and a plain merge have only what it changed since",
                     pull->manifest.items->start.hex);
    if (!oid_set(&anchor))
        anchor = pull->q.head;

    TRY(view_host(pull->client, oid_set(&anchor) ? anchor.hex : NULL,
                  &export->base.inherited.scan));
    TRY(scan_layout_load(export->base.inherited.scan, &export->base.inherited.layout));
    TRY(view_copy(export->base.inherited.scan, &export->now));
    TRY(view_copy(export->base.inherited.scan, &pull->job.base));
    return gate_open_for_commits(&export->gate, export->base.inherited.scan);
}

static int take_comments(struct pull *pull, const struct workspace *workspace)
{
    struct commented of = { pull->client, pull->request->checkout, workspace };
    int left_out = comments_join(&of, pull->job.files, &pull->comments);
    TRY(left_out);
    if (left_out)
        findings_add(pull->export.gate.findings, FINDING_NOTE, "",
                     "%d of its comments and replies are over the limits, and were left out",
                     left_out);
    TRY(synced_note_same_work(pull->client, workspace, &pull->job.ws_commit, &pull->same_work));
    return comments_note_synced(&of, &pull->comments);
}

static int cannot_pull(const struct transfer_result *result, int cause)
{
    return fail(cause, "cannot pull %s from %s: %s", result->ref, result->remote,
                error_text(cause));
}

/* An agent that works on must still get the comments on what it pushed. 1 if those are all that is
 * new there. */
static int take_comments_alone(struct pull *pull, const struct oid *synced)
{
    const struct workspace *workspace = pull->request->workspace;
    AUTO(view) struct view *live = NULL;
    struct oid first;
    TRY(synced_first_with_work(pull->client, workspace, synced, &first));
    if (!oid_equal(&first, &pull->same_work))
        return 0;
    findings_add(pull->export.gate.findings, FINDING_NOTE, "",
                 "only the comments are new there, so the files stay as they are");
    if (pull->request->dry_run)
        return 1;
    TRY(view_link(pull->export.now, LINK_SYNCED, &pull->job.files));
    TRY(take_comments(pull, workspace));
    TRY(view_live(pull->client, workspace->name, &live));
    TRY(synced_record(live, pull->job.files, &pull->job.ws_commit));
    TRY(client_sync(pull->client));
    return 1;
}

/* 1 if the workspace that is there is to follow the workspace commit. */
static int begin_existing(struct pull *pull, struct transfer_result *out)
{
    const struct transfer_request *request = pull->request;
    struct synced synced;
    TRY(export_begin(&pull->export, pull->client));
    TRY(view_copy(pull->export.base.view, &pull->job.base));
    TRY(synced_read(&pull->export, &synced));
    int ours = synced_was_pushed(&pull->export, &out->ws_commit);
    TRY(ours);
    if (request->force)
        return 1;
    out->up_to_date = ours || oid_equal(&synced.ws_commit, &out->ws_commit);
    if (out->up_to_date)
        return 0;
    int r = oid_set(&synced.ws_commit) ? fetch_ws_commit(pull) : 0;
    if (r < 0 && !synced.worked)
        return cannot_pull(out, r);
    int taken = pull->fetched ? take_comments_alone(pull, &synced.ws_commit) : 0;
    if (taken)
        return MIN(taken, 0);
    if (synced.worked)
        findings_add(&out->findings, FINDING_REFUSED, "",
                     "'%s' has work here that was not pushed; pull into a new workspace with --as "
                     "and 'wsfs merge --into' that, or replace it with --force",
                     request->name);
    return !synced.worked;
}

static int lend_objects(struct pull *pull, struct repo_pair *pair,
                        const struct checkout_commits *state)
{
    if (!*state->prefix)
        return quarantine_borrow(&pair->q, "fetched", pull->q.dir.path);
    AUTO(mem) char *place = xformat(WS_COMMIT_PACK, (size_t)(state - pull->manifest.items));
    AUTO(buf) struct buf pack = { 0 };
    int r = ws_commit_read(&pull->q, &pull->job.ws_commit, place, QUARANTINE_BLOB_MAX, &pack);
    if (r < 0)
        return r == -ENOENT ? 0 : r;
    r = repo_git_status(&pair->q.git,
                        &(struct git_call){ ARGV("index-pack", "--stdin"), .input = &pack });
    return r > 0 ? fail(EBADMSG, "its objects for %s are corrupt", state->prefix) : r;
}

static int unpack_checkout(struct pull *pull, const struct scan_layout_checkout *checkout)
{
    struct export *export = &pull->export;
    const struct checkout_commits *to = manifest_find(&pull->manifest, checkout->prefix);
    if (!to && (pull->job.fresh || !checkout->submodule))
        return 0;
    AUTO(repo_pair) struct repo_pair pair = { 0 };
    TRY(repo_pair_read(export->base.inherited.scan, checkout, export->now, &pair));
    TRY(repo_pair_open(&pair, checkout_repo(export->gate.checkout)));
    struct checkout_commits plain = { checkout->prefix, pair.start, pair.start, pair.start,
                                      pair.start };
    struct checkout_commits from = plain;
    const char *busy = pair.dir.path && !pull->job.fresh ? gitdir_busy(&pair.dir) : NULL;
    if (busy)
        findings_add(export->gate.findings, FINDING_REFUSED, checkout->prefix,
                     "a %s is under way in the workspace; finish or abort it", busy);
    if (!pull->job.fresh) {
        /* What a push would leave behind is no news to a pull. */
        AUTO(findings) struct findings unwanted = { 0 };
        struct findings *findings = export->gate.findings;
        export->gate.findings = &unwanted;
        int r = checkout_commits_capture(export, &pair, &from);
        export->gate.findings = findings;
        TRY(r);
    }
    TRY(to ? lend_objects(pull, &pair, to) : 0);
    return unpack_checkout_commits(&pull->job, &pair, &from, to ?: &plain);
}

static int unpack(struct pull *pull)
{
    const struct scan_layout *layout = &pull->export.base.inherited.layout;
    TRY(fetch_ws_commit(pull));
    TRY(pull->job.fresh ? begin_fresh(pull) : 0);
    VEC_EACH (state, &pull->manifest)
        if (!layout_find(layout, state->prefix))
            return fail(ENOENT,
                        "it has work in the submodule %s, which is not checked out here; run "
                        "'git submodule update --init --recursive'",
                        state->prefix);
    TRY(view_copy(pull->export.now, &pull->job.files));
    VEC_EACH (checkout, layout)
        TRY(unpack_checkout(pull, checkout));
    secret_known_redact(pull->export.gate.secrets.known, &pull->steps);
    return 0;
}

/* All that a workspace has besides its files. */
static int annotate(void *context, struct view *workspace)
{
    struct pull *pull = context;
    TRY(view_set_link(pull->job.files, LINK_BASE, pull->job.base));
    TRY(view_set_link(workspace, LINK_BASE, pull->job.base));
    TRY(view_copy_note(workspace, NOTE_ADMITTED, pull->job.files));
    TRY(view_set_note(workspace, NOTE_REMOTE_STEPS, &pull->steps));
    return synced_record(workspace, pull->job.files, &pull->job.ws_commit);
}

static int make_workspace(struct pull *pull)
{
    AUTO(strings) struct strings names = { 0 };
    AUTO(workspaces) struct workspaces made = { 0 };
    strings_add(&names, pull->request->name);
    TRY(view_set_link(pull->job.files, LINK_INHERITED, pull->export.base.inherited.scan));
    TRY(annotate(pull, pull->job.files));
    TRY(workspace_fork(pull->client,
                       &(struct fork_request){ .names = names, .tree = pull->job.files }, &made));
    return take_comments(pull, made.items);
}

static int revise_workspace(struct pull *pull)
{
    const struct transfer_request *request = pull->request;
    struct whole_step step = { checkout_repo(request->checkout),
                               "pull",
                               request->command,
                               { request->workspace, pull->export.now, pull->job.files },
                               annotate,
                               pull };
    /* First, since after the step another pull would find nothing to do. */
    TRY(take_comments(pull, request->workspace));
    return whole_step_write(&step, NULL);
}

int transfer_pull(struct client *client, const struct transfer_request *request,
                  struct transfer_result *out)
{
    *out = (struct transfer_result){ .ref = xformat(REMOTE_PREFIX "%s", request->remote_name) };
    AUTO(pull)
    struct pull pull = {
        .request = request,
        .client = client,
        .export = { request->workspace,
                    { request->checkout, &out->findings },
                    .leaves_machine = true },
        .job = { &pull.export, &pull.q, .fresh = !request->workspace },
    };
    TRY(quarantine_open(checkout_repo(request->checkout), &pull.q));
    TRY(remote_open(&pull.q, request->remote, false, &pull.remote));
    out->remote = xstrdup(pull.remote.label);
    out->ws_commit = pull.job.ws_commit = remote_find(&pull.remote, out->ref);
    if (!oid_set(&out->ws_commit))
        return explain_absence(&pull);
    int wanted = request->workspace ? begin_existing(&pull, out) : 1;
    if (wanted <= 0)
        return wanted;
    int r = unpack(&pull);
    if (r < 0)
        return cannot_pull(out, r);
    if (request->dry_run || findings_block(&out->findings))
        return 0;
    return request->workspace ? revise_workspace(&pull) : make_workspace(&pull);
}
