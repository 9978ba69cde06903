/* wsfs review */
#include <inttypes.h>

#include "cli/merge/commands.h"
#include "cli/merge/dialogue.h"
#include "cli/merge/picker.h"
#include "cli/merge/summary.h"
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
    struct review review;
    struct printer printer;
};

static void sitting_drop(struct sitting *sitting)
{
    printer_drop(&sitting->printer);
    review_drop(&sitting->review);
    pathspec_drop(&sitting->pathspec);
    checkout_drop(&sitting->checkout);
    workspace_drop(&sitting->workspace);
}

static int sitting_open(struct cli *cli, struct sitting *out)
{
    TRY(cli_refuse_point(cli, cli->args.items[0]));
    TRY(cli_connect_to(cli, cli->args.items[0], &out->workspace));
    out->checkout = checkout_new(&cli->repo);
    dialogue_open(cli, &out->printer);
    TRY(pathspec_parse(&cli->repo, &cli->rest, &out->pathspec));
    out->review = (struct review){ { cli->client, out->checkout, &out->workspace },
                                   out->pathspec,
                                   cli_flag(cli, "all") };
    return 0;
}

static int begin(struct sitting *sitting)
{
    struct review *review = &sitting->review;
    AUTO(merge_lock) struct merge_lock lock = { 0 };
    TRY(review_open(review));
    /* A script's answers are for the questions that it expects. */
    if (cli_flag(sitting->cli, "resume") ||
        (review->in_rounds && !review->ask_again && isatty(STDIN_FILENO)))
        review_resume(review);
    TRY(cli_take_merge_lock(sitting->cli, &lock));
    return review_forecast(review, &lock);
}

static int print_steps(struct sitting *sitting)
{
    struct view *present = sitting->review.log.present;
    AUTO(strings) struct strings paths = { 0 };
    AUTO(numbers) struct numbers steps = { 0 };
    AUTO(history) struct history listed = { 0 };
    VEC_EACH (delta, &sitting->review.selection.set)
        strings_add(&paths, delta->path);
    TRY(view_find_steps(present, CLUE_PATH, &paths, 0, &steps));
    if (!steps.count)
        return 0;
    size_t skipped = steps.count > STEPS_LISTED_MAX ? steps.count - STEPS_LISTED_MAX : 0;
    printer_line(&sitting->printer, COLOUR_BOLD, "Written by %zu command%s%s:", steps.count,
                 plural(steps.count), skipped ? ", last of all" : "");
    TRY(view_history_of(present, &paths, steps.items[skipped], &listed));
    for (size_t i = skipped; i < steps.count; i++)
        VEC_EACH (step, &listed)
            if (step->number == steps.items[i])
                TRY(dialogue_quote(&sitting->printer, sitting->checkout, NULL,
                                   " step %" PRIu64 ": %s", step->number, step_title(step)));
    return 0;
}

static int print_rejected(struct sitting *sitting)
{
    size_t count = 0;
    VEC_EACH (delta, &sitting->review.selection.set) {
        if (!map_has(&sitting->review.rejections.paths, delta_old_path(delta)))
            continue;
        AUTO(pieces) struct pieces file = { 0 };
        TRY(pieces_load(&sitting->review.selection.set, delta, &file));
        VEC_EACH (piece, &file)
            count += rejections_has(&sitting->review.rejections, &file, piece);
    }
    if (count && !sitting->review.ask_again)
        printer_line(&sitting->printer, NULL,
                     "Passing over %zu change%s that you rejected before; --all asks again.", count,
                     plural(count));
    return 0;
}

static int print_earlier(struct sitting *sitting)
{
    const struct review *review = &sitting->review;
    struct printer *printer = &sitting->printer;
    if (review->seen)
        printer_line(printer, COLOUR_BOLD,
                     review->news.count ? "Since your last review:"
                                        : "Nothing has changed since your last review.");
    if (review->news.count)
        TRY(patch_print_stat(&review->news, printer));
    if (review->comments.count)
        printer_line(printer, NULL, "%zu open comment%s; see 'wsfs comments %s'.",
                     review->comments.count, plural(review->comments.count),
                     sitting->workspace.name);
    if (review->resumed)
        printer_line(printer, NULL,
                     "Asking only about what is new; your answers hold for the rest.");
    else if (review->kept.by_key.count)
        printer_line(printer, NULL, "Answers from an earlier review are kept; u takes them up.");
    return 0;
}

static int print_overview(struct sitting *sitting)
{
    struct printer *printer = &sitting->printer;
    printer_line(printer, COLOUR_BOLD, "Changes in '%s':", sitting->workspace.name);
    TRY(patch_print_stat(&sitting->review.selection.set, printer));
    TRY(print_steps(sitting));
    VEC_EACH (finding, &sitting->review.forecast.findings) {
        if (finding->kind <= FINDING_CONFLICT)
            TRY(dialogue_quote(printer, sitting->checkout, COLOUR_RED, "%s: %s: %s",
                               finding_kind_name(finding->kind), finding->path, finding->reason));
        else if (!*finding->path)
            TRY(dialogue_quote(printer, sitting->checkout, NULL, "%s", finding->reason));
    }
    TRY(print_earlier(sitting));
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
            map_put(&sitting->review.approvals.exact, finding->path, NULL);
        options->markers |= !held;
    }
    return 1;
}

static int merge_accepted(struct sitting *sitting, struct merge_options options,
                          struct outcome *out)
{
    AUTO(merge_lock) struct merge_lock lock = { 0 };
    TRY(cli_take_merge_lock(sitting->cli, &lock));
    return review_merge(&sitting->review, &lock, options, out);
}

static int finish(struct sitting *sitting, const struct picked *picked)
{
    struct cli *cli = sitting->cli;
    const char *name = sitting->workspace.name;
    struct merge_options options = { .markers = cli_flag(cli, "markers") };
    AUTO(outcome) struct outcome outcome = { 0 };
    TRY(review_conclude(&sitting->review));
    for (int again = 1; again;) {
        outcome_drop(&outcome);
        outcome = (struct outcome){ 0 };
        TRY(merge_accepted(sitting, options, &outcome));
        again = resolve(sitting, &outcome, &options);
        TRY(again);
    }
    if ((picked->rejected || picked->undecided) && !cli->json)
        cli_say("%zu rejected and %zu undecided hunks stay in '%s'", picked->rejected,
                picked->undecided, name);
    AUTO(mem) char *done = xformat("merged what you accepted of '%s'", name);
    AUTO(mem) char *nothing = xformat("nothing to merge from '%s'", name);
    AUTO(json)
    json_t *more =
        json_pack("{s:b, s:I, s:I}", "merged", !outcome.refused, "rejected",
                  (json_int_t)picked->rejected, "undecided", (json_int_t)picked->undecided);
    return summary_print(&(struct summary){ cli, sitting->checkout, &options, name, NULL, done,
                                            nothing, "left out", more },
                         &outcome);
}

static int leave(struct sitting *sitting, const struct picked *picked)
{
    const char *name = sitting->workspace.name;
    TRY(review_leave(&sitting->review));
    if (sitting->cli->json)
        cli_print_json(json_pack("{so sb sb s[] s[] si sn sb sI sI sb}", "workspace",
                                 json_text(name), "dry_run", false, "applied", false, "files",
                                 "findings", "ignored", 0, "step", "merged", false, "rejected",
                                 (json_int_t)picked->rejected, "undecided",
                                 (json_int_t)picked->undecided, "left", true));
    else
        cli_say("nothing was merged; 'wsfs review %s' goes on from here", name);
    return EXIT_DONE;
}

static int note_seen(struct sitting *sitting)
{
    const char *name = sitting->workspace.name;
    TRY(review_note_seen(&sitting->review.of, sitting->pathspec));
    if (sitting->cli->json)
        cli_print_json(json_pack("{so sb}", "workspace", json_text(name), "seen", true));
    else
        cli_say(
            "noted '%s' as reviewed; 'wsfs diff %s --since-review' shows what changes from here",
            name, name);
    return EXIT_DONE;
}

static int run_review(struct cli *cli)
{
    AUTO(sitting) struct sitting sitting = { cli };
    for (const char *const *other = ARGV("all", "markers", "resume"); *other; other++)
        TRY(cli_exclusive(cli, "seen", *other));
    TRY(sitting_open(cli, &sitting));
    if (cli_flag(cli, "seen"))
        return note_seen(&sitting);
    TRY(begin(&sitting));
    if (sitting.review.selection.set.count)
        TRY(print_overview(&sitting));
    struct picked picked;
    int r = picker_run(&sitting.review, &sitting.printer, &picked);
    if (r == -ENODATA) {
        cli_say("the input ended before the review did, so nothing was merged; q ends it and "
                "merges what was accepted, and --resume takes up your answers");
        return EXIT_NO;
    }
    TRY(r);
    TRY(printer_flush(&sitting.printer));
    return picked.left ? leave(&sitting, &picked) : finish(&sitting, &picked);
}

static const struct cli_option options[] = {
    { "all", 'a', NULL, "Ask again about what you rejected before" },
    { "markers", 0, NULL, "Write conflicts out, between markers, without asking" },
    { "resume", 0, NULL, "Keep your earlier answers, and ask only about what is new" },
    { "seen", 0, NULL, "Ask nothing, and only note the present as reviewed" },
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
               "'wsfs merge' holds its file.\n"
               "\n"
               "c comments on a hunk, b goes back a file, m accepts the rest, and l leaves\n"
               "without merging. After c, l or --seen, the next review on a terminal resumes by\n"
               "itself. 'wsfs diff --since-review' shows what the agent changed since a review.",
    .example = "wsfs review fix-login",
    .options = options,
    .min_args = 1,
    .max_args = 1,
    .takes_rest = true,
    .name_from_mount = true,
    .run = run_review,
};
