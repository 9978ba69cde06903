/* wsfs bisect --undo: on a fork first, and in the workspace only if the check passes there. */
#include <inttypes.h>

#include "cli/merge/bisect.h"
#include "sync/merge/gitstate.h"
#include "sync/merge/plan.h"

/* The workspace as an undo of the step would leave it. */
static int plan_without(struct bisect *bisect, const struct step_log *log, uint64_t number,
                        struct findings *findings, struct view **out)
{
    const struct history_step *step = step_log_find(log, number);
    if (!step)
        return fail(ESTALE, "it is no longer kept");
    AUTO(step_walk) struct step_walk *walk = step_walk_new(log);
    AUTO(step_views) struct step_views views = { 0 };
    TRY(step_walk_views(walk, step, &views));
    AUTO(mem) char *label = xformat("the state before step %" PRIu64, number);
    struct plan plan = { .checkout = bisect->checkout,
                         .views = { views.after, log->present, views.before },
                         .labels = { "base", bisect->workspace.name, label },
                         .flags = PLAN_EXACT,
                         .findings = findings };
    TRY(plan_make(&plan, out));
    return gitstate_undo_whole(*out, views.before, views.after);
}

/* 1 or 0. Ignored files do not count, or a server's log would stop every undo. */
static int has_changed_since(const struct bisect *bisect, struct view *then)
{
    AUTO(view) struct view *now = NULL;
    AUTO(changeset) struct changeset changes = { 0 };
    TRY(view_open(bisect->cli->client, bisect->workspace.name, &now));
    TRY(changeset_make(&(struct changeset_request){ bisect->checkout, then, now }, &changes));
    return changes.count > 0;
}

static int undo_for_real(struct bisect *bisect, uint64_t number, struct view *tried)
{
    struct editing *editing = &bisect->editing;
    TRY(editing_open(bisect->cli, bisect->workspace.name, editing));
    int changed = has_changed_since(bisect, tried);
    if (changed)
        return changed < 0 ? changed : UNDO_OVERTAKEN;
    AUTO(vec) struct step_numbers steps = { 0 };
    VEC_PUSH(&steps, number);
    TRY(ws_edit_undo(&editing->edit, &steps, &editing->outcome));
    return editing->outcome.refused ? UNDO_CONFLICTS : UNDO_DONE;
}

/* Returns an enum bisect_undo. The log is read anew, since work may have gone on meanwhile. */
static int try_undo(struct bisect *bisect, uint64_t number)
{
    struct probe *probe = &bisect->undo_probe;
    AUTO(step_log) struct step_log log = { 0 };
    AUTO(findings) struct findings findings = { 0 };
    TRY(step_log_read(bisect->cli->client, bisect->workspace.name, &log));
    TRY(plan_without(bisect, &log, number, &findings, &probe->tree));
    if (findings_block(&findings)) {
        bisect->editing.outcome.findings = findings;
        findings = (struct findings){ 0 };
        return UNDO_CONFLICTS;
    }
    probe->label = xformat("without-step-%" PRIu64, number);
    TRY(probes_run(&bisect->prober, probe, 1));
    if (probe->ended.status || probe->ended.timed_out)
        return UNDO_STILL_FAILS;
    return undo_for_real(bisect, number, log.present);
}

int bisect_undo(struct bisect *bisect)
{
    int r = try_undo(bisect, bisect->result.failed->step->number);
    TRY(r);
    bisect->undo = r;
    return 0;
}
