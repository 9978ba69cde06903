/* wsfs bisect --undo: on a fork first, and in the workspace only if the check passes there. */
#include <inttypes.h>

#include "cli/merge/bisect.h"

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
    struct undo_request request = { { &number, 1, 1 } };
    TRY(ws_edit_undo(&editing->edit, &request, &editing->outcome));
    return editing->outcome.refused ? UNDO_CONFLICTS : UNDO_DONE;
}

/* Returns an enum bisect_undo. The log is read anew, since work may have gone on meanwhile. */
static int try_undo(struct bisect *bisect, uint64_t number)
{
    struct probe *probe = &bisect->undo_probe;
    AUTO(view) struct view *present = NULL;
    AUTO(outcome) struct outcome planned = { 0 };
    TRY(ws_edit_plan_undo(
        &(struct ws_edit){ bisect->cli->client, bisect->checkout, &bisect->workspace },
        &(struct undo_request){ { &number, 1, 1 } }, &planned, &present, &probe->tree));
    if (findings_block(&planned.findings)) {
        bisect->editing.outcome.findings = planned.findings;
        planned.findings = (struct findings){ 0 };
        return UNDO_CONFLICTS;
    }
    probe->label = xformat("without-step-%" PRIu64, number);
    TRY(probes_run(&bisect->prober, probe, 1));
    if (probe->ended.status || probe->ended.timed_out)
        return UNDO_STILL_FAILS;
    return undo_for_real(bisect, number, present);
}

int bisect_undo(struct bisect *bisect)
{
    int r = try_undo(bisect, bisect->result.failed->step->number);
    TRY(r);
    bisect->undo = r;
    return 0;
}
