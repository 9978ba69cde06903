/* An update is a merge the other way: the working tree's changes, done to a workspace. */
#include "sync/apply/to_mount.h"
#include "sync/gitdir/update_gitdir.h"
#include "sync/merge/plan.h"
#include "sync/merge/ws_edit.h"
#include "util/error.h"

/* A masked file that stayed has not got the host's changes, so its base must not have them either:
 * edits to it are merged although it is ignored, and the next merge would take those changes out.
 */
static int next_base(struct view *host, struct view *base, const struct strings *kept,
                     struct view **out)
{
    TRY(view_copy(host, out));
    VEC_EACH (path, kept) {
        struct attr then, now;
        TRY(view_probe_file(base, *path, &then));
        TRY(view_probe_file(host, *path, &now));
        if ((then.marks | now.marks) & MARK_MASKED)
            TRY(view_mirror(*out, *path, base));
    }
    return 0;
}

static int follow_git(const struct ws_edit *edit, struct view *work, struct view *host,
                      struct findings *findings)
{
    AUTO(strings) struct strings notes = { 0 };
    int r = gitdir_update(checkout_repo(edit->checkout), edit->workspace, work, host, &notes);
    if (r < 0)
        return fail(r, "the files of '%s' are updated, but not its .git: %s", edit->workspace->name,
                    error_text(r));
    VEC_EACH (note, &notes)
        findings_add(findings, FINDING_NOTE, "", "%s", *note);
    return 0;
}

int ws_edit_update(const struct ws_edit *edit, struct outcome *out)
{
    const char *name = edit->workspace->name;
    AUTO(view) struct view *host = NULL;
    AUTO(view) struct view *work = NULL;
    AUTO(view) struct view *base = NULL;
    TRY(view_host(edit->client, NULL, &host));
    TRY(view_open(edit->client, name, &work));
    TRY(view_link(work, LINK_BASE, &base));
    AUTO(strings) struct strings kept = { 0 };
    struct plan plan = { .checkout = edit->checkout,
                         .views = { base, work, host },
                         .labels = { "base", name, PLAN_HOST_LABEL },
                         .flags = PLAN_EXACT | PLAN_KEEP_IGNORED |
                                  (edit->options.markers ? PLAN_MARKERS : 0),
                         .findings = &out->findings,
                         .kept = &kept };
    AUTO(view) struct view *result = NULL;
    AUTO(changeset) struct changeset set = { 0 };
    TRY(plan_make(&plan, &result));
    TRY(outcome_list(out, edit->checkout, work, result, &set));
    out->ignored = kept.count;
    if (!outcome_decide(out, &edit->options))
        return 0;

    AUTO(apply_step) struct apply_step step = { 0 };
    AUTO(view) struct view *moved = NULL;
    TRY(next_base(host, base, &kept, &moved));
    struct mount_change change = { edit->workspace, work, result, host, edit->checkout };
    TRY(apply_to_mount(&change, "update", edit->options.command, &step));
    TRY(view_set_link(step.live, LINK_BASE, moved));
    TRY(follow_git(edit, work, host, &out->findings));
    return workspace_end_step(edit->client, &out->step);
}
