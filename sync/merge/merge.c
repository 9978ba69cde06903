#include "sync/merge/merge.h"

#include "sync/apply/to_mount.h"
#include "sync/merge/lineage.h"
#include "sync/merge/masked.h"
#include "util/text.h"

enum {
    MARKED_SIZE_MAX = 1 << 20,
};

static const char *const lockfiles[] = {
    "package-lock.json", "npm-shrinkwrap.json", "yarn.lock",    "pnpm-lock.yaml", "bun.lock",
    "bun.lockb",         "poetry.lock",         "uv.lock",      "Pipfile.lock",   "pdm.lock",
    "Gemfile.lock",      "composer.lock",       "Cargo.lock",   "go.sum",         "mix.lock",
    "Podfile.lock",      "requirements.txt",    "pubspec.lock", "deno.lock",
};

static void note_lockfiles(struct outcome *outcome)
{
    VEC_EACH (file, &outcome->files)
        for (size_t i = 0; i < COUNT(lockfiles) && file->status != 'D'; i++)
            if (text_equal(path_name(file->path), lockfiles[i]))
                findings_add(&outcome->findings, FINDING_NOTE, file->path,
                             "a lockfile changed: install again");
}

static int has_markers(struct view *view, const char *path, const struct attr *attr)
{
    static const char marker[] = "\n>>>>>>> " PLAN_HOST_LABEL;
    AUTO(buf) struct buf text = { 0 };
    if (S_ISREG(attr->mode) && attr->size <= MARKED_SIZE_MAX)
        TRY(view_read(view, path, MARKED_SIZE_MAX, &text));
    return memmem(buf_text(&text), text.len, marker, strlen(marker)) != NULL;
}

/* What `update --markers` left in the workspace merges cleanly, resolved or not. */
static int note_markers(const struct changeset *set, struct outcome *outcome)
{
    VEC_EACH (delta, set) {
        int marked = delta->status == 'M' ? has_markers(set->after, delta->path, &delta->after) : 0;
        int before = marked > 0 ? has_markers(set->before, delta->path, &delta->before) : 0;
        TRY(MIN(marked, before));
        if (marked && !before)
            findings_add(&outcome->findings, FINDING_NOTE, delta->path,
                         "it still has the conflict markers of an update");
    }
    return 0;
}

static int note_left_out(const struct selection *selection, struct outcome *outcome)
{
    outcome->ignored = selection->set.ignored;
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
        .flags = merge->options.markers ? PLAN_MARKERS : 0,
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

static int pass_gate(const struct merge *merge, struct masking *masking,
                     const struct changeset *set, struct view *base)
{
    const struct selection *selection = merge->selection;
    struct changeset_request request = { set->checkout, selection->base, selection->accepted,
                                         .only = &selection->paths, .flags = CHANGESET_RENAMES };
    AUTO(changeset) struct changeset taken = { 0 };
    TRY(changeset_make(&request, &taken));
    TRY(gate_files(&masking->gate, set));
    TRY(masking_restore(masking, set, base));
    TRY(gate_lost_work(&masking->gate, set, &taken, selection->work, merge->workspace->name));
    return merge->hold ? merge->hold(&masking->gate, &taken, selection->work) : 0;
}

/* The working tree has the changes already, so there is nothing to make atomic or to revert. */
static int move_base_alone(const struct merge *merge)
{
    AUTO(view) struct view *live = NULL;
    TRY(view_live(merge->lock->client, merge->workspace->name, &live));
    TRY(view_set_link(live, LINK_BASE, merge->selection->accepted));
    return client_sync(merge->lock->client);
}

int merge_to_host(const struct merge *merge, struct outcome *out)
{
    const struct selection *selection = merge->selection;
    TRY(note_left_out(selection, out));
    if (!selection->paths.count)
        return 0;
    AUTO(view) struct view *host = NULL;
    AUTO(masking)
    struct masking masking = { { selection->set.checkout, &out->findings, merge->approvals } };
    TRY(view_host(merge->lock->client, NULL, &host));
    TRY(gate_open(&masking.gate, host));

    struct plan plan = plan_of(merge, host, PLAN_HOST_LABEL, out);
    AUTO(view) struct view *base = NULL;
    AUTO(view) struct view *theirs = NULL;
    AUTO(view) struct view *result = NULL;
    TRY(view_copy(plan.views[SIDE_BASE], &base));
    TRY(view_copy(plan.views[SIDE_THEIRS], &theirs));
    plan.views[SIDE_BASE] = base;
    plan.views[SIDE_THEIRS] = theirs;
    TRY(masking_align(&masking, &plan));
    TRY(plan_make(&plan, &result));

    AUTO(changeset) struct changeset set = { 0 };
    TRY(outcome_list(out, plan.checkout, host, result, &set));
    TRY(note_markers(&set, out));
    TRY(set.count ? pass_gate(merge, &masking, &set, base) : 0);
    strings_add_all(&out->redacted, (const char *const *)masking.gate.leaked.items);
    int go_on = decide(merge, result, out);
    if (go_on <= 0)
        return go_on;
    if (!set.count)
        return move_base_alone(merge);
    struct last_merge record = { .workspace = merge->workspace->name,
                                 .workspace_id = merge->workspace->id,
                                 .views = { host, result, selection->base, selection->accepted } };
    AUTO(mem) char *what = xformat("merge of '%s'", merge->workspace->name);
    return apply_to_host(merge->lock, &(struct host_change){ what, &set, &masking.real, &record });
}

int merge_to_workspace(const struct merge *merge, const struct workspace *target, struct view *ours,
                       struct outcome *out)
{
    struct client *client = merge->lock->client;
    TRY(note_left_out(merge->selection, out));
    if (!merge->selection->paths.count)
        return 0;
    struct plan plan = plan_of(merge, ours, target->name, out);
    AUTO(view) struct view *result = NULL;
    AUTO(changeset) struct changeset set = { 0 };
    TRY(plan_make(&plan, &result));
    TRY(outcome_list(out, plan.checkout, ours, result, &set));
    int go_on = decide(merge, result, out);
    if (go_on <= 0)
        return go_on;

    AUTO(view) struct view *source = NULL;
    AUTO(apply_step) struct apply_step step = { 0 };
    AUTO(buf) struct buf serial = { 0 };
    TRY(view_live(client, merge->workspace->name, &source));
    TRY(apply_to_mount(&(struct mount_change){ target, ours, result }, "merge",
                       merge->options.command, &step));
    TRY(lineage_took(source, step.live, merge->selection->accepted, &serial));
    TRY(workspace_end_step(client, &out->step));
    return lineage_gave(source, merge->selection->accepted, buf_text(&serial));
}
