/* A revert is a merge whose changes run from the last merge's result to what that replaced. */
#include "sync/base/footing.h"
#include "sync/merge/bases.h"
#include "sync/merge/masked.h"
#include "sync/merge/merge.h"
#include "sync/merge/siblings.h"
#include "util/error.h"
#include "util/text.h"

/* The plan cannot tell what else a file has lost or gained where values were swapped. */
static int check_kept(const struct masking *masking, const struct plan *plan)
{
    MAP_EACH (slot, &masking->kept.paths) {
        struct attr restored, original;
        TRY(view_probe_file(plan->views[SIDE_OURS], slot->key, &restored));
        TRY(view_probe_file(plan->views[SIDE_BASE], slot->key, &original));
        int same =
            view_same_probed(plan->views[SIDE_OURS], &restored, plan->views[SIDE_BASE], &original);
        TRY(same);
        if (!same)
            findings_add(plan->findings, FINDING_REFUSED, slot->key,
                         "the merge replaced secrets in it, and it has changed since");
    }
    return 0;
}

/* A file that the merge added at a hidden path is in no scan, so the plan takes it for deleted. */
static void note_hidden(const struct masking *masking, const struct changes *merged,
                        struct findings *findings)
{
    VEC_EACH (change, merged) {
        const struct scan_finding *finding = scan_report_find(&masking->gate.report, change->path);
        if (finding && finding->treatment == TREATED_HIDDEN && !S_ISDIR(change->after.mode))
            findings_add(findings, FINDING_LEFT_OUT, change->path,
                         "it is hidden now, and stays; remove it by hand");
    }
}

/* The changes are about to leave the working tree, which is the only place that has them. */
static int revive(struct client *client, const struct last_merge *last, struct buf *name)
{
    AUTO(view) struct view *tree = NULL;
    TRY(view_copy(last->views[LAST_MERGE_NEW_BASE], &tree));
    /* The workspace's commits went with it, so its base can stand on none of them. */
    AUTO(view) struct view *base = NULL;
    TRY(view_copy(last->views[LAST_MERGE_OLD_BASE], &base));
    TRY(footings_copy(base, NULL));
    TRY(footings_copy(tree, NULL));
    TRY(view_set_link(tree, LINK_BASE, base));
    AUTO(changes) struct changes merged = { 0 };
    AUTO(strings) struct strings forced = { 0 };
    TRY(view_changes(base, tree, 0, &merged));
    VEC_EACH (change, &merged)
        if (change->after.marks & MARK_TRACKED && !(change->before.marks & MARK_TRACKED))
            strings_add(&forced, change->path);
    TRY(work_rules_admit(tree, &forced));
    for (unsigned attempt = 0;; attempt++) {
        buf_resize(name, 0);
        buf_printf(name, "%s%s%.0u", last->workspace, attempt ? "-reverted-" : "", attempt);
        struct fork_request request = { .names = { &name->data, 1 }, .tree = tree };
        AUTO(workspaces) struct workspaces made = { 0 };
        int r = workspace_fork(client, &request, &made);
        if (r != -EEXIST)
            return r;
    }
}

/* 1 if the workspace has since lost the whole of the merge's change to some file, else 0. */
static int has_lost_some(struct view *live, const struct last_merge *last)
{
    struct view *old = last->views[LAST_MERGE_OLD_BASE];
    AUTO(changes) struct changes merged = { 0 };
    TRY(view_changes(last->views[LAST_MERGE_BEFORE], last->views[LAST_MERGE_AFTER], 0, &merged));
    VEC_EACH (change, &merged) {
        int untaken = view_same_at(old, last->views[LAST_MERGE_NEW_BASE], change->path);
        int lost = untaken ? MIN(untaken, 0) : view_same_at(old, live, change->path);
        if (lost)
            return lost;
    }
    return 0;
}

/* Sets *base to what the workspace's base becomes; leaves it NULL if the workspace had gone. */
static int return_changes(const struct merge_lock *lock, struct checkout *checkout,
                          const struct last_merge *last, struct view **base, struct buf *name)
{
    AUTO(view) struct view *live = NULL;
    TRY(last_merge_workspace(lock->client, last->workspace, last->workspace_id, &live));
    int lost = live ? has_lost_some(live, last) : 1;
    TRY(lost > 0 ? revive(lock->client, last, name) : lost);
    if (!live)
        return 0;
    TRY(view_link(live, LINK_BASE, base));
    return base_take_back(checkout, NULL, last->views[LAST_MERGE_OLD_BASE],
                          last->views[LAST_MERGE_NEW_BASE], base);
}

int merge_revert(const struct merge_lock *lock, struct checkout *checkout,
                 const struct merge_options *options, struct outcome *out, struct buf *name)
{
    AUTO(last_merge) struct last_merge last = { 0 };
    int r = last_merge_read(lock->repo, lock->client, &last);
    if (r < 0)
        return r != -ENOENT ? r
                            : fail(r,
                                   "there is no merge to revert in %s: only the last one can "
                                   "be, and only once",
                                   lock->repo->worktree);
    buf_puts(name, last.workspace);
    AUTO(view) struct view *host = NULL;
    AUTO(masking)
    struct masking masking = { { checkout, &out->findings,
                                 &(struct gate_approvals){ .everything = true } } };
    TRY(view_host(lock->client, NULL, &host));
    TRY(gate_open(&masking.gate, host));
    TRY(real_files_load_kept(lock, last.id, &masking.kept));

    AUTO(changes) struct changes merged = { 0 };
    AUTO(map) struct map paths = { 0 };
    TRY(view_changes(last.views[LAST_MERGE_BEFORE], last.views[LAST_MERGE_AFTER], 0, &merged));
    VEC_EACH (change, &merged)
        map_put(&paths, change->path, NULL);
    note_hidden(&masking, &merged, &out->findings);
    struct plan plan = {
        .checkout = checkout,
        .views = { last.views[LAST_MERGE_AFTER], host, last.views[LAST_MERGE_BEFORE] },
        .labels = { "the merge", GATE_HOST_LABEL, "the state before the merge" },
        .only = &paths,
        .flags = PLAN_EXACT | (options->markers ? PLAN_MARKERS : 0),
        .findings = &out->findings,
    };
    AUTO(view) struct view *result = NULL;
    AUTO(changeset) struct changeset set = { 0 };
    TRY(masking_align(&masking, &plan));
    TRY(check_kept(&masking, &plan));
    TRY(plan_make(&plan, &result));
    TRY(outcome_list(out, checkout, host, result, &set));

    TRY(masking_restore(&masking, &set, plan.views[SIDE_BASE]));
    if (!outcome_decide(out, options))
        return 0;

    AUTO(view) struct view *base = NULL;
    AUTO(shared_bases) struct shared_bases shared = { 0 };
    TRY(siblings_take_back(checkout, lock->client, &last.shared, &shared));
    TRY(return_changes(lock, checkout, &last, &base, name));
    struct last_merge record = { .workspace = last.workspace,
                                 .workspace_id = last.workspace_id,
                                 .views[LAST_MERGE_NEW_BASE] = base,
                                 .shared = shared };
    AUTO(mem) char *what = xformat("revert of '%s'", last.workspace);
    return apply_to_host(lock, &(struct host_change){ what, &set, &masking.real, &record });
}
