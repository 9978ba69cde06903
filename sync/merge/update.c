/* An update is a merge the other way: the working tree's changes, done to a workspace. */
#include "client/view_ops.h"
#include "sync/apply/whole_step.h"
#include "sync/base/notices.h"
#include "sync/base/settle.h"
#include "sync/gate/gate.h"
#include "sync/git/run.h"
#include "sync/gitdir/update_gitdir.h"
#include "sync/merge/follow.h"
#include "sync/merge/remask.h"
#include "sync/merge/ws_edit.h"
#include "util/error.h"
#include "util/stand_in_names.h"
#include "util/text.h"

#include <fcntl.h>

struct update {
    const struct ws_edit *edit;
    const char *rev;
    struct buf branch; /* that `rev` names, if any */
    struct findings *findings;
    struct view *host, *work, *result, *updated;
    struct base base;
    struct strings kept;
    struct branch_moves moves;
};

static void update_drop(struct update *update)
{
    branch_moves_drop(&update->moves);
    strings_drop(&update->kept);
    base_drop(&update->base);
    view_drop(&update->updated);
    view_drop(&update->result);
    view_drop(&update->work);
    view_drop(&update->host);
    buf_drop(&update->branch);
}

/* What a merge has brought although the host ignores it stays work. */
static int keep_admitted(const struct update *update, struct view *next)
{
    AUTO(changes) struct changes changes = { 0 };
    TRY(view_changes(update->base.stored, update->host, 0, &changes));
    VEC_EACH (change, &changes) {
        struct attr given;
        if (!(change->before.marks & MARK_TRACKED) || !(change->after.marks & MARK_IGNORED))
            continue;
        TRY(view_probe(update->base.inherited.scan, change->path, &given));
        if (!(given.marks & MARK_TRACKED))
            TRY(view_set_marks(next, change->path,
                               (change->after.marks & ~MARK_IGNORED) | MARK_TRACKED));
    }
    return 0;
}

/* A masked file that stayed has not got the host's changes, so its base must not have them either:
 * edits to it are merged although it is ignored, and the next merge would take those changes out.
 */
static int next_base(const struct update *update, struct view **out)
{
    TRY(view_copy(update->host, out));
    VEC_EACH (path, &update->kept) {
        struct attr then, now;
        TRY(view_probe_file(update->base.view, *path, &then));
        TRY(view_probe_file(update->host, *path, &now));
        if ((then.marks | now.marks) & MARK_MASKED)
            TRY(view_mirror(*out, *path, update->base.view));
    }
    return keep_admitted(update, *out);
}

/* The workspace's history still has the earlier ones. */
static int add_stand_in_names(struct view *live, struct view *host)
{
    AUTO(buf) struct buf names = { 0 }, more = { 0 };
    TRY(view_probe_note(live, NOTE_STAND_IN_NAMES, &names));
    TRY(view_probe_note(host, NOTE_STAND_IN_NAMES, &more));
    if (!more.len || memmem(buf_text(&names), names.len, more.data, more.len))
        return 0;
    buf_add(&names, more.data, more.len);
    return view_set_note(live, NOTE_STAND_IN_NAMES, &names);
}

static int finish(void *context, struct view *live)
{
    struct update *update = context;
    const struct workspace *workspace = update->edit->workspace;
    AUTO(fd) int mount = open(workspace->path, O_RDONLY | O_DIRECTORY | O_CLOEXEC);
    if (mount < 0)
        return fail_cause(errno, "cannot open %s", workspace->path);
    TRY(gitdir_update(&(struct gitdir_writer){ mount, update->work, live }, update->host,
                      &update->moves, update->findings));

    TRY(add_stand_in_names(live, update->host));
    AUTO(view) struct view *next = NULL;

    TRY(next_base(update, &next));
    TRY(view_peek(update->edit->client, workspace->name, &update->updated));
    TRY(base_settle_update(&update->base, update->host, update->updated,
                           update->rev ? buf_text(&update->branch) : NULL, next));
    return view_set_link(live, LINK_BASE, next);
}

static int check_history(struct update *update)
{
    struct base *base = &update->base;
    TRY(base_check_indexes(base));
    int r = base_require_sound(base, "");
    if (r < 0)
        return fail(r, "cannot update '%s', and nothing was changed: %s",
                    update->edit->workspace->name, error_text(r));
    if (!update->rev)
        return base_note_branch(base, update->findings);

    struct ground *top = base_ground(base, "");
    TRY(base_check_related(top, &top->host, update->rev));
    /* git prints nothing for what is no ref, and may fail for it. */
    struct git_call call = { ARGV("rev-parse", "-q", "--verify", "--symbolic-full-name",
                                  "--end-of-options", update->rev),
                             .out = &update->branch };
    TRY(repo_git_status(checkout_repo(base->checkout), &call));
    buf_chomp(&update->branch);
    if (!text_starts(buf_text(&update->branch), "refs/heads/"))
        buf_resize(&update->branch, 0);
    return 0;
}

/* What the scan could not read is not known to have changed. */
static int assume_forbidden(struct update *update)
{
    AUTO(buf) struct buf note = { 0 };
    TRY(view_probe_note(update->host, NOTE_FORBIDDEN, &note));
    for (const char *path = note.data; path && path < note.data + note.len;
         path += strlen(path) + 1) {
        struct attr given;
        TRY(view_probe(update->base.view, path, &given));
        TRY(given.inode ? view_graft(update->host, path, update->base.view, path) : 0);
    }
    return 0;
}

static int plan_branches(struct update *update, const struct plan *plan)
{
    for (size_t i = update->base.grounds.count; i-- > 0;) {
        struct ground *ground = update->base.grounds.items[i];
        int r = follow_plan(ground, plan, update->result, &update->moves);
        if (gitdir_is_agents_doing(r))
            gitdir_note_stay(ground->pair.checkout->prefix, r, update->findings);
        else
            TRY(r);
    }
    return 0;
}

int ws_edit_update(const struct ws_edit *edit, const char *rev, struct outcome *out,
                   struct view **updated)
{
    const char *name = edit->workspace->name;
    AUTO(update) struct update update = { edit, rev, .findings = &out->findings };
    TRY(view_host(edit->client, rev, &update.host));
    TRY(view_open(edit->client, name, &update.work));
    TRY(base_open(&(struct base_request){ edit->checkout, update.work, .host = update.host,
                                          .forgets_discarded = true, .every_checkout = true },
                  &update.base));
    TRY(check_history(&update));
    TRY(assume_forbidden(&update));

    AUTO(view) struct view *ours = NULL;
    TRY(view_copy(update.work, &ours));
    struct plan plan = { .checkout = edit->checkout,
                         .views = { update.base.view, ours, update.host },
                         .labels = { "base", name, GATE_HOST_LABEL },
                         .flags = PLAN_UPDATE | (edit->options.markers ? PLAN_MARKERS : 0),
                         .host = update.host,
                         .findings = &out->findings,
                         .kept = &update.kept };
    AUTO(changeset) struct changeset set = { 0 };
    TRY(remask(&plan, update.base.view, ours));
    TRY(plan_make(&plan, &update.result));
    TRY(outcome_list(out, edit->checkout, update.work, update.result, &set));
    out->ignored = update.kept.count;
    bool go_on = outcome_decide(out, &edit->options);
    TRY(out->refused ? 0 : plan_branches(&update, &plan));
    struct whole_step step = { checkout_repo(edit->checkout),
                               "update",
                               edit->options.command,
                               { edit->workspace, update.work, update.result, update.host,
                                 edit->checkout },
                               finish,
                               &update };
    if (!go_on)
        return 0;
    TRY(whole_step_write(&step, &out->step));

    AUTO(history) struct history meanwhile = { 0 };
    TRY(view_history_between(update.updated, view_moment(update.work), UINT64_MAX, &meanwhile));
    *updated = meanwhile.count <= 1 ? TAKE(update.updated) : NULL;
    return 0;
}
