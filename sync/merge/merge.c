#include "sync/merge/merge.h"

#include "sync/apply/whole_step.h"
#include "sync/base/notices.h"
#include "sync/base/settle.h"
#include "sync/merge/lineage.h"
#include "sync/merge/masked.h"
#include "sync/merge/remask.h"
#include "sync/merge/siblings.h"
#include "util/text.h"

static const char *const lockfiles[] = {
    "package-lock.json", "npm-shrinkwrap.json", "yarn.lock",  "pnpm-lock.yaml", "bun.lock",
    "bun.lockb",         "poetry.lock",         "uv.lock",    "Pipfile.lock",   "pdm.lock",
    "Gemfile.lock",      "composer.lock",       "Cargo.lock", "go.sum",         "mix.lock",
    "Podfile.lock",      "pubspec.lock",        "deno.lock",
};

bool merge_is_lockfile(const char *path)
{
    for (size_t i = 0; i < COUNT(lockfiles); i++)
        if (text_equal(path_name(path), lockfiles[i]))
            return true;
    return false;
}

static void note_lockfiles(struct outcome *outcome)
{
    VEC_EACH (file, &outcome->files)
        if (file->status != 'D' && (merge_is_lockfile(file->path) ||
                                    text_equal(path_name(file->path), "requirements.txt")))
            findings_add(&outcome->findings, FINDING_NOTE, file->path,
                         "a lockfile changed: install again");
}

static int note_left_out(const struct selection *selection, struct outcome *outcome)
{
    outcome->ignored = selection->set.ignored;
    changeset_note_ignored(&selection->set, &outcome->findings);
    VEC_EACH (dir, &selection->set.dirs_made) {
        AUTO(entries) struct entries entries = { 0 };
        TRY(view_list(selection->work, *dir, &entries));
        if (!entries.count)
            findings_add(&outcome->findings, FINDING_LEFT_OUT, *dir, "an empty directory");
        VEC_EACH (entry, &entries) {
            AUTO(mem) char *path = path_join(*dir, entry->name);
            if (text_equal(entry->name, ".git"))
                findings_add(&outcome->findings, FINDING_LEFT_OUT, path, "no .git is ever merged");
        }
    }
    return 0;
}

static struct plan plan_of(const struct merge *merge, struct view *ours, const char *label,
                           struct outcome *outcome)
{
    const struct selection *selection = merge->selection;
    return (struct plan){
        .checkout = selection->set.checkout,
        .views = { selection->base, ours,
                   selection->brought ? selection->brought : selection->accepted },
        .labels = { "base", label, merge->workspace->name },
        .only = &selection->paths,
        .flags = PLAN_FOLLOW_DIRS | (merge->options.markers ? PLAN_MARKERS : 0),
        .findings = &outcome->findings,
    };
}

/* 1 to go on and write. A check runs in a dry run too: that is how to try one. */
static int decide(const struct merge *merge, struct view *result, struct outcome *outcome)
{
    note_lockfiles(outcome);
    bool go_on = outcome_decide(outcome, &merge->options);
    if (outcome->refused || !merge->check || !outcome->files.count)
        return go_on;
    int passed = merge->check(merge->context, result);
    TRY(passed);
    outcome->refused = !passed;
    return go_on && passed;
}

/* Holds what may be no work of the agent's, unless the other side has it already. */
static int hold_doubted(const struct merge *merge, const struct gate *gate, struct view *ours)
{
    const struct selection *selection = merge->selection;
    TRY(base_check_indexes(merge->base));
    VEC_EACH (delta, &selection->set) {
        const char *paths[] = { delta->path, delta_old_path(delta) };
        for (size_t i = 0; i < COUNT(paths); i++) {
            const char *doubt =
                map_has(&selection->paths, paths[i]) ? base_doubt(merge->base, paths[i]) : NULL;
            int same = doubt ? view_same_at(ours, selection->accepted, paths[i]) : 1;
            TRY(same);
            if (!same)
                gate_hold(gate, delta->path, doubt);
        }
    }
    return 0;
}

static void note_forced(const struct merge *merge, const struct changeset *set,
                        struct outcome *outcome)
{
    VEC_EACH (delta, set) {
        const struct delta *offer = changeset_find(&merge->selection->set, delta->path);
        if (delta->status == 'A' && offer && !offer->ignored && offer->verdict == WORK_TRACKED)
            findings_add(
                &outcome->findings, FINDING_NOTE, delta->path,
                "the workspace's git tracks it, though it is ignored; commit it with 'git add -f'");
    }
}

static int pass_gate(const struct merge *merge, struct masking *masking,
                     const struct changeset *set, struct view *base)
{
    const struct selection *selection = merge->selection;
    struct changeset_request request = { set->checkout,
                                         selection->base,
                                         selection->accepted,
                                         .only = &selection->paths,
                                         .flags = CHANGESET_RENAMES,
                                         .work = selection->work };
    AUTO(changeset) struct changeset taken = { 0 };
    TRY(changeset_make(&request, &taken));
    TRY(gate_files(&masking->gate, set));
    TRY(gate_ignored_on_host(&masking->gate, set, &selection->set));
    TRY(gate_unresolved(&masking->gate, &taken, NULL, selection->work, false));
    TRY(hold_doubted(merge, &masking->gate, set->before));
    TRY(masking_restore(masking, set, base));
    TRY(gate_lost_work(&masking->gate, set, &taken, selection->work));
    return merge->hold ? merge->hold(&masking->gate, &taken, selection->work) : 0;
}

/* The working tree has the changes already, so there is nothing to make atomic or to revert. */
static int move_bases_alone(const struct merge *merge, const struct shared_bases *shared)
{
    AUTO(view) struct view *live = NULL;
    TRY(view_live(merge->lock->client, merge->workspace->name, &live));
    TRY(view_set_link(live, LINK_BASE, merge->selection->accepted));
    TRY(shared_bases_move(merge->lock->client, shared));
    return client_sync(merge->lock->client);
}

static int write_to_host(const struct merge *merge, const struct changeset *set,
                         const struct real_files *real)
{
    const struct selection *selection = merge->selection;
    AUTO(shared_bases) struct shared_bases shared = { 0 };
    TRY(siblings_share(merge->workspace, selection, &shared));
    TRY(base_settle_merge(merge->base, selection->accepted));
    if (!set->count)
        return move_bases_alone(merge, &shared);
    struct last_merge record = { .workspace = merge->workspace->name,
                                 .workspace_id = merge->workspace->id,
                                 .views = { set->before, set->after, merge->base->stored,
                                            selection->accepted },
                                 .shared = shared };
    AUTO(mem) char *what = xformat("merge of '%s'", merge->workspace->name);
    return apply_to_host(merge->lock, &(struct host_change){ what, set, real, &record });
}

/* Returns 1 if the checkout is not where the workspace follows it. */
static int note_history(const struct merge *merge, struct outcome *outcome)
{
    VEC_EACH (fault, &merge->base->faults)
        findings_add(&outcome->findings, FINDING_NOTE, fault->path, "%s", fault->reason);
    TRY(base_note_untracked(merge->base, &outcome->findings));
    int elsewhere = base_note_branch(merge->base, &outcome->findings);
    TRY(elsewhere < 0 || !merge->selection->paths.count
            ? elsewhere
            : base_note_foreign(merge->base, &outcome->findings));
    return elsewhere;
}

int merge_to_host(const struct merge *merge, struct outcome *out)
{
    const struct selection *selection = merge->selection;
    TRY(whole_step_check(merge->lock->client, merge->workspace));
    TRY(note_left_out(selection, out));
    int elsewhere = note_history(merge, out);
    if (elsewhere < 0 || !selection->paths.count)
        return MIN(elsewhere, 0);
    AUTO(view) struct view *host = NULL;
    AUTO(masking)
    struct masking masking = { { selection->set.checkout, &out->findings, merge->approvals } };
    TRY(view_host(merge->lock->client, NULL, &host));
    TRY(gate_open(&masking.gate, host));

    struct plan plan = plan_of(merge, host, GATE_HOST_LABEL, out);
    AUTO(view) struct view *base = NULL;
    AUTO(view) struct view *theirs = NULL;
    AUTO(view) struct view *result = NULL;
    TRY(view_copy(plan.views[SIDE_BASE], &base));
    TRY(view_copy(plan.views[SIDE_THEIRS], &theirs));
    plan.host = host;
    plan.views[SIDE_BASE] = base;
    plan.views[SIDE_THEIRS] = theirs;
    TRY(remask(&plan, base, theirs));
    TRY(masking_align(&masking, &plan));
    TRY(plan_make(&plan, &result));

    AUTO(changeset) struct changeset set = { 0 };
    TRY(outcome_list(out, plan.checkout, host, result, &set));
    note_forced(merge, &set, out);
    TRY(set.count ? pass_gate(merge, &masking, &set, base) : 0);
    strings_add_all(&out->redacted, (const char *const *)masking.gate.leaked.items);
    int go_on = decide(merge, result, out);
    /* A look at a branch that has the work does not make it merged. */
    if (go_on <= 0 || (elsewhere && !set.count))
        return MIN(go_on, 0);
    return write_to_host(merge, &set, &masking.real);
}

struct gift {
    struct view *source, *accepted;
    struct strings ignored; /* in the target, though they are work */
    struct buf serial;
};

static void gift_drop(struct gift *gift)
{
    view_drop(&gift->source);
    buf_drop(&gift->serial);
    strings_drop(&gift->ignored);
}

static int note_gift(void *context, struct view *live)
{
    struct gift *gift = context;
    TRY(work_rules_admit(live, &gift->ignored));
    return lineage_took(gift->source, live, gift->accepted, &gift->serial);
}

int merge_to_workspace(const struct merge *merge, const struct workspace *target, struct view *ours,
                       struct outcome *out)
{
    struct client *client = merge->lock->client;
    TRY(whole_step_check(client, merge->workspace));
    TRY(note_left_out(merge->selection, out));
    if (!merge->selection->paths.count)
        return 0;
    struct plan plan = plan_of(merge, ours, target->name, out);
    AUTO(view) struct view *result = NULL;
    AUTO(changeset) struct changeset set = { 0 };
    TRY(plan_make(&plan, &result));
    TRY(outcome_list(out, plan.checkout, ours, result, &set));
    TRY(hold_doubted(merge, &(struct gate){ plan.checkout, &out->findings, merge->approvals },
                     ours));
    int go_on = decide(merge, result, out);
    if (go_on <= 0)
        return go_on;

    AUTO(gift) struct gift gift = { .accepted = merge->selection->accepted };
    struct whole_step step = { merge->lock->repo,        "merge",   merge->options.command,
                               { target, ours, result }, note_gift, &gift };
    VEC_EACH (delta, &set)
        if (delta->ignored && !delta->masked && delta->after.inode)
            strings_add(&gift.ignored, delta->path);
    TRY(base_settle_merge(merge->base, gift.accepted));
    TRY(view_live(client, merge->workspace->name, &gift.source));
    TRY(whole_step_write(&step, &out->step));
    return lineage_gave(gift.source, gift.accepted, buf_text(&gift.serial));
}
