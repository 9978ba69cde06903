/* An update is a merge the other way: the working tree's changes, done to a workspace. */
#include "sync/apply/to_mount.h"
#include "sync/gitdir/update_gitdir.h"
#include "sync/merge/plan.h"
#include "sync/merge/ws_edit.h"
#include "util/error.h"
#include "util/signal_block.h"

/* A masked file that stayed has not got the host's changes, so its base must not have them either:
 * edits to it are merged although it is ignored, and the next merge would take those changes out.
 */
static int next_base(struct view *host, struct view *base, const struct strings *kept,
                     struct view **out)
{
    TRY(view_copy(host, out));
    VEC_EACH (path, kept) {
        struct attr then, now;
        TRY(tree_stat_file(base, *path, &then));
        TRY(tree_stat_file(host, *path, &now));
        if ((then.marks | now.marks) & MARK_MASKED)
            TRY(tree_mirror(*out, *path, base));
    }
    return 0;
}

static int follow_git(const struct revision *revision, struct view *work, struct view *host,
                      struct findings *findings)
{
    AUTO(strings) struct strings notes = { 0 };
    int r = follow_host(checkout_repo(revision->checkout), revision->workspace, work, host, &notes);
    if (r < 0)
        return fail(r, "the files of '%s' are updated, but not its .git: %s",
                    revision->workspace->name, error_text(r));
    VEC_EACH (note, &notes)
        findings_add(findings, FINDING_NOTE, "", "%s", *note);
    return 0;
}

int revise_update(const struct revision *revision, struct outcome *out)
{
    const char *name = revision->workspace->name;
    AUTO(view) struct view *host = NULL;
    AUTO(view) struct view *work = NULL;
    AUTO(view) struct view *base = NULL;
    TRY(view_host(revision->client, NULL, &host));
    TRY(view_open(revision->client, name, &work));
    TRY(view_link(work, LINK_BASE, &base));
    AUTO(strings) struct strings kept = { 0 };
    struct plan plan = { .checkout = revision->checkout,
                         .views = { base, work, host },
                         .labels = { "base", name, PLAN_HOST_LABEL },
                         .flags = PLAN_EXACT | PLAN_KEEP_IGNORED |
                                  (revision->manner.markers ? PLAN_MARKERS : 0),
                         .findings = &out->findings,
                         .kept = &kept };
    AUTO(view) struct view *result = NULL;
    AUTO(changeset) struct changeset set = { 0 };
    TRY(plan_make(&plan, &result));
    TRY(outcome_list(out, revision->checkout, work, result, &set));
    out->ignored = kept.count;
    if (!outcome_decide(out, &revision->manner))
        return 0;

    AUTO(view) struct view *live = NULL;
    AUTO(view) struct view *moved = NULL;
    TRY(next_base(host, base, &kept, &moved));
    TRY(view_live(revision->client, name, &live));
    AUTO(deferral) struct deferral deferral = { 0 };
    deferral_begin(&deferral);
    TRY(workspace_begin_step(revision->client, name, "update", revision->manner.command));
    TRY(mount_apply(
        &(struct mount_change){ revision->workspace, work, result, host, revision->checkout }));
    TRY(view_set_link(live, LINK_BASE, moved));
    TRY(follow_git(revision, work, host, &out->findings));
    return workspace_end_step(revision->client, &out->step);
}
