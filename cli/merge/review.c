/* wsfs review. It shows one instant of the workspace and merges just that, whatever is written
 * there meanwhile. The merge lock is held only while planning, never while a person thinks. */
#include <inttypes.h>

#include "cli/merge/commands.h"
#include "cli/merge/dialogue.h"
#include "cli/merge/picker.h"
#include "cli/merge/summary.h"
#include "client/view_ops.h"
#include "sync/merge/merge.h"
#include "sync/review/blame.h"
#include "util/text.h"

enum {
    STEPS_LISTED_MAX = 12,
};

struct sitting {
    struct cli *cli;
    struct workspace workspace;
    struct checkout *checkout;
    struct pathspec *pathspec;
    struct step_log log;
    struct base base;
    struct selection selection;
    struct outcome forecast; /* of merging everything */
    struct gate_approvals approvals;
    struct rejections rejections;
    struct printer printer;
};

static void sitting_drop(struct sitting *sitting)
{
    printer_drop(&sitting->printer);
    rejections_drop(&sitting->rejections);
    gate_approvals_drop(&sitting->approvals);
    outcome_drop(&sitting->forecast);
    selection_drop(&sitting->selection);
    base_drop(&sitting->base);
    step_log_drop(&sitting->log);
    pathspec_drop(&sitting->pathspec);
    checkout_drop(&sitting->checkout);
    workspace_drop(&sitting->workspace);
}

static int open_offer(const struct sitting *sitting, unsigned flags, struct selection *out)
{
    return selection_open(&(struct changeset_request){ .checkout = sitting->checkout,
                                                       .before = sitting->base.view,
                                                       .after = sitting->log.present,
                                                       .pathspec = sitting->pathspec,
                                                       .flags = flags },
                          out);
}

static int check_base(const struct sitting *sitting)
{
    const char *name = sitting->workspace.name;
    AUTO(workspace) struct workspace found = { 0 };
    AUTO(view) struct view *present = NULL;
    AUTO(view) struct view *base = NULL;
    TRY(workspace_get(sitting->cli->client, name, &found));
    TRY(view_peek(sitting->cli->client, name, &present));
    TRY(view_link(present, LINK_BASE, &base));
    int same = found.id == sitting->workspace.id ? view_same_files(base, sitting->base.stored) : 0;
    if (same)
        return MIN(same, 0);
    return fail(EAGAIN, "'%s' was merged or updated during the review; review it again", name);
}

static int merge_offer(struct sitting *sitting, struct selection *selection,
                       struct merge_options options, struct outcome *out)
{
    AUTO(merge_lock) struct merge_lock lock = { 0 };
    TRY(cli_take_merge_lock(sitting->cli, &lock));
    TRY(check_base(sitting));
    return merge_to_host(&(struct merge){ &lock, &sitting->workspace, &sitting->base, selection,
                                          options, &sitting->approvals },
                         out);
}

static int sitting_open(struct cli *cli, struct sitting *out)
{
    TRY(cli_refuse_point(cli, cli->args.items[0]));
    TRY(cli_connect_to(cli, cli->args.items[0], &out->workspace));
    out->checkout = checkout_new(&cli->repo);
    dialogue_open(cli, &out->printer);
    TRY(pathspec_parse(&cli->repo, &cli->rest, &out->pathspec));
    TRY(step_log_read(cli->client, out->workspace.name, &out->log));
    TRY(base_open(&(struct base_request){ out->checkout, out->log.present }, &out->base));
    TRY(rejections_load(out->log.present, &out->rejections));
    TRY(open_offer(out, CHANGESET_RENAMES, &out->selection));
    TRY(file_patch_expect(&out->selection.set));
    AUTO(selection) struct selection everything = { 0 };
    TRY(open_offer(out, 0, &everything));
    TRY(selection_accept_all(&everything));
    return merge_offer(out, &everything, (struct merge_options){ .dry_run = true }, &out->forecast);
}

static bool wrote_any(const struct history_step *step, const struct changeset *set)
{
    VEC_EACH (op, &step->ops)
        if (step_op_writes(op) && changeset_find(set, op->path))
            return true;
    bool moves = false;
    VEC_EACH (op, &step->ops)
        moves |= step_op_moves(op) && !path_inside_git(op->path);
    for (size_t i = 0; moves && i < set->count; i++)
        if (blame_step_touches(step, set->items[i].path))
            return true;
    return false;
}

static int print_steps(struct sitting *sitting)
{
    AUTO(vec) VEC(const struct history_step *) steps = { 0 };
    VEC_EACH (step, &sitting->log.history)
        if (wrote_any(step, &sitting->selection.set))
            VEC_PUSH(&steps, step);
    if (!steps.count)
        return 0;
    size_t skipped = steps.count > STEPS_LISTED_MAX ? steps.count - STEPS_LISTED_MAX : 0;
    printer_line(&sitting->printer, COLOUR_BOLD, "Written by %zu command%s%s:", steps.count,
                 plural(steps.count), skipped ? ", last of all" : "");
    for (size_t i = skipped; i < steps.count; i++)
        TRY(dialogue_quote(&sitting->printer, sitting->checkout, NULL, " step %" PRIu64 ": %s",
                           steps.items[i]->number, steps.items[i]->command));
    return 0;
}

static int print_rejected(struct sitting *sitting)
{
    size_t count = 0;
    VEC_EACH (delta, &sitting->selection.set) {
        if (!map_has(&sitting->rejections.paths, delta_old_path(delta)))
            continue;
        AUTO(pieces) struct pieces file = { 0 };
        TRY(pieces_load(&sitting->selection.set, delta, &file));
        VEC_EACH (piece, &file)
            count += rejections_has(&sitting->rejections, &file, piece);
    }
    if (count && !cli_flag(sitting->cli, "all"))
        printer_line(&sitting->printer, NULL,
                     "Passing over %zu change%s that you rejected before; --all asks again.", count,
                     plural(count));
    return 0;
}

static int print_overview(struct sitting *sitting)
{
    struct printer *printer = &sitting->printer;
    printer_line(printer, COLOUR_BOLD, "Changes in '%s':", sitting->workspace.name);
    TRY(patch_print_stat(&sitting->selection.set, printer));
    TRY(print_steps(sitting));
    VEC_EACH (finding, &sitting->forecast.findings) {
        if (finding->kind <= FINDING_CONFLICT)
            TRY(dialogue_quote(printer, sitting->checkout, COLOUR_RED, "%s: %s: %s",
                               finding_kind_name(finding->kind), finding->path, finding->reason));
        else if (!*finding->path)
            TRY(dialogue_quote(printer, sitting->checkout, NULL, "%s", finding->reason));
    }
    TRY(print_rejected(sitting));
    return printer_flush(printer);
}

/* A part can be held, or conflict, where the whole would not, and the working tree may have moved
 * on. Rather than lose the answers, it asks; 1 if the merge is worth another try. */
static int resolve(struct sitting *sitting, const struct outcome *outcome,
                   struct merge_options *options)
{
    if (!outcome->refused || findings_count(&outcome->findings, FINDING_REFUSED))
        return 0;
    VEC_EACH (finding, &outcome->findings) {
        bool held = finding->kind == FINDING_HELD;
        if (!held && (finding->kind != FINDING_CONFLICT || options->markers))
            continue;
        TRY(dialogue_quote(&sitting->printer, sitting->checkout, COLOUR_RED, "%s: %s: %s",
                           finding_kind_name(finding->kind), finding->path, finding->reason));
        int yes = dialogue_confirm(&sitting->printer,
                                   held ? "Approve it" : "Merge with conflict markers");
        if (yes <= 0)
            return yes;
        if (held)
            map_put(&sitting->approvals.exact, finding->path, NULL);
        options->markers |= !held;
    }
    return 1;
}

static int finish(struct sitting *sitting, const struct review *review)
{
    struct cli *cli = sitting->cli;
    const char *name = sitting->workspace.name;
    struct merge_options options = { .markers = cli_flag(cli, "markers") };
    AUTO(outcome) struct outcome outcome = { 0 };
    for (int again = 1; again;) {
        outcome_drop(&outcome);
        outcome = (struct outcome){ 0 };
        TRY(merge_offer(sitting, &sitting->selection, options, &outcome));
        again = resolve(sitting, &outcome, &options);
        TRY(again);
    }
    if ((review->rejected || review->undecided) && !cli->json)
        cli_say("%zu rejected and %zu undecided hunks stay in '%s'", review->rejected,
                review->undecided, name);
    AUTO(mem) char *done = xformat("merged what you accepted of '%s'", name);
    AUTO(mem) char *nothing = xformat("nothing to merge from '%s'", name);
    AUTO(json)
    json_t *more =
        json_pack("{s:b, s:I, s:I}", "merged", !outcome.refused, "rejected",
                  (json_int_t)review->rejected, "undecided", (json_int_t)review->undecided);
    return summary_print(&(struct summary){ cli, sitting->checkout, &options, name, NULL, done,
                                            nothing, "left out", more },
                         &outcome);
}

static int run_review(struct cli *cli)
{
    AUTO(sitting) struct sitting sitting = { cli };
    TRY(sitting_open(cli, &sitting));
    struct review review = { .selection = &sitting.selection,
                             .log = &sitting.log,
                             .findings = &sitting.forecast.findings,
                             .printer = &sitting.printer,
                             .rejections = &sitting.rejections,
                             .approvals = &sitting.approvals,
                             .ask_again = cli_flag(cli, "all") };
    if (sitting.selection.set.count)
        TRY(print_overview(&sitting));
    VEC_EACH (delta, &sitting.selection.set) {
        int r = picker_run(&review, delta);
        if (r == -ENODATA) {
            cli_say("the input ended before the review did, so nothing was merged; q ends it and "
                    "merges what was accepted");
            return EXIT_NO;
        }
        TRY(r);
    }
    TRY(printer_flush(&sitting.printer));
    if (review.rejected || (review.ask_again && sitting.rejections.paths.count))
        TRY(rejections_store(cli->client, sitting.workspace.name, &sitting.rejections));
    return finish(&sitting, &review);
}

static const struct cli_option options[] = {
    { "all", 'a', NULL, "Ask again about what you rejected before" },
    { "markers", 0, NULL, "Write conflicts out, between markers, without asking" },
    { 0 },
};

const struct cli_command cli_review = {
    .name = "review",
    .usage = "NAME [-- PATH...]",
    .summary = "Choose hunk by hunk what to merge",
    .details = "Sums up the files, lines, commands and holds, and then shows each hunk with the\n"
               "commands that wrote it. The keys are those of 'git add -p'; ? lists them. At the\n"
               "end, or at q, it merges what you accepted. Accepting a hunk of a held file\n"
               "approves that file.\n"
               "\n"
               "A rejected hunk stays in the workspace. Later reviews pass over it, and a plain\n"
               "'wsfs merge' holds its file.",
    .example = "wsfs review fix-login",
    .options = options,
    .min_args = 1,
    .max_args = 1,
    .takes_rest = true,
    .name_from_mount = true,
    .run = run_review,
};
