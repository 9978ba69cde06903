/* wsfs diff */
#include "cli/findings.h"
#include "cli/inspect/inspect.h"
#include "cli/inspect/pager.h"
#include "client/view_ops.h"
#include "sync/base/notices.h"
#include "sync/git/libgit.h"
#include "sync/review/since.h"
#include "util/text.h"

/* Each is an option that takes the place of the patch. */
static const struct format {
    const char *option;
    int (*print)(const struct changeset *set, struct printer *printer);
    enum patch_detail detail;
} formats[] = {
    { "stat", patch_print_stat, PATCH_LINES },
    { "shortstat", patch_print_shortstat, PATCH_LINES },
    { "numstat", patch_print_numstat, PATCH_LINES },
    { "name-status", patch_print_name_status, PATCH_NAMES },
    { "name-only", patch_print_names, PATCH_NAMES },
};

struct plan {
    const struct format *summary; /* or NULL */
    bool patch;
};

struct sides {
    const struct workspace *workspace; /* the first */
    struct view *before, *after;
    struct view *base; /* of the first workspace; NULL if that is `before` */
    struct findings findings;
};

static void sides_drop(struct sides *sides)
{
    view_drop(&sides->before);
    view_drop(&sides->after);
    view_drop(&sides->base);
    findings_drop(&sides->findings);
}

static int read_options(const struct cli *cli, struct plan *plan)
{
    for (const struct format *format = formats; format < formats + COUNT(formats); format++) {
        if (!cli_flag(cli, format->option))
            continue;
        if (plan->summary)
            TRY(cli_exclusive(cli, plan->summary->option, format->option));
        plan->summary = format;
    }
    bool names = plan->summary && plan->summary->detail == PATCH_NAMES;
    if (names)
        TRY(cli_exclusive(cli, plan->summary->option, "patch"));
    if (cli_flag(cli, "null") && !names)
        return fail(EINVAL, "-z is for lists of names; add --name-status or --name-only");
    if (cli_flag(cli, "since-review") && cli->args.count > 1)
        return fail(EINVAL, "--since-review takes one workspace; leave OTHER out");
    plan->patch = !plan->summary || cli_flag(cli, "patch");
    return 0;
}

/* A base that has none of its own stands for itself. */
static int open_base(struct view *view, const char *spec, struct view **out)
{
    return text_ends(spec, "@base") ? view_copy(view, out) : view_link(view, LINK_BASE, out);
}

static int follow_history(const struct cli *cli, struct checkout *checkout, struct sides *sides)
{
    AUTO(base) struct base base = { 0 };
    TRY(base_open(&(struct base_request){ checkout, sides->after, .trusts_reflog = true }, &base));
    VEC_EACH (fault, &base.faults)
        findings_add(&sides->findings, FINDING_NOTE, fault->path, "%s", fault->reason);
    MAP_EACH (slot, &base.doubts) {
        int same = view_same_at(base.view, sides->after, slot->key);
        TRY(same);
        if (!same)
            findings_add(&sides->findings, FINDING_NOTE, slot->key, "%s",
                         (const char *)slot->value);
    }
    TRY(cli_flag(cli, "quiet") ? 0 : base_note_foreign(&base, &sides->findings));
    if (cli_flag(cli, "since-review"))
        TRY(since_open(sides->workspace, &base, &sides->before));
    *(sides->before ? &sides->base : &sides->before) = TAKE(base.view);
    return 0;
}

static int open_sides(const struct cli *cli, struct checkout *checkout, struct sides *sides)
{
    const char *name = cli->args.items[0], *other = cli->args.items[1];
    if (!other) {
        TRY(view_open(cli->client, name, &sides->after));
        return text_ends(name, "@base") ? view_copy(sides->after, &sides->before)
                                        : follow_history(cli, checkout, sides);
    }
    TRY(view_open(cli->client, name, &sides->before));
    int r = view_open(cli->client, other, &sides->after);
    if ((r == -ENOENT || r == -EINVAL) && !strchr(other, '@'))
        return fail(r, "%s; a path goes after '--'", error_text(r));
    return r < 0 ? r : open_base(sides->before, name, &sides->base);
}

static int print_text(const struct cli *cli, const struct plan *plan, const struct changeset *set,
                      struct printer *printer)
{
    AUTO(pager) struct pager pager = { 0 };
    if (!set->count)
        return 0;
    if (!cli_flag(cli, "no-pager"))
        TRY(pager_start(set->checkout, "diff", &pager));
    if (plan->summary)
        TRY(plan->summary->print(set, printer));
    if (plan->summary && plan->patch)
        buf_putc(&printer->text, '\n');
    return plan->patch ? patch_print(set, printer) : 0;
}

static int print_json(const struct plan *plan, const struct changeset *set, struct printer *printer)
{
    json_t *files = NULL;
    enum patch_detail detail = plan->summary && !plan->patch ? plan->summary->detail : PATCH_TEXT;
    TRY(patch_json(set, detail, printer, &files));
    cli_print_json(files);
    return 0;
}

static void mention_ignored(size_t ignored, size_t masked)
{
    AUTO(buf) struct buf aside = { 0 };
    if (masked)
        buf_printf(&aside, " (%zu masked, whose edits a merge takes)", masked);
    if (ignored)
        cli_say("%zu ignored file%s changed%s; --all shows %s", ignored, plural(ignored),
                buf_text(&aside), ignored == 1 ? "it" : "them");
}

static int show(const struct cli *cli, const struct plan *plan, struct changeset *set)
{
    AUTO(strings) struct strings masked = { 0 };
    AUTO(printer)
    struct printer printer = { .binary = cli_flag(cli, "binary"),
                               .full_index = cli_flag(cli, "full-index"),
                               .nul_names = cli_flag(cli, "null") };
    if (!cli_flag(cli, "all"))
        changeset_omit_ignored(set, &masked);
    if (cli_flag(cli, "ignore-all-space"))
        TRY(patch_ignore_space(set));
    if (cli_flag(cli, "quiet"))
        return 0;
    TRY(output_from_options(cli, set->checkout, &printer));
    int r = cli->json ? print_json(plan, set, &printer) : print_text(cli, plan, set, &printer);
    if (r < 0 && !printer.reader_left)
        return r;
    mention_ignored(set->ignored, masked.count);
    output_advise_rotation(&printer);
    return 0;
}

static int compare(struct cli *cli, const struct plan *plan)
{
    AUTO(workspace) struct workspace workspace = { 0 };
    TRY(cli_connect_to(cli, cli->args.items[0], &workspace));
    AUTO(checkout) struct checkout *checkout = checkout_new(&cli->repo);
    AUTO(pathspec) struct pathspec *pathspec = NULL;
    AUTO(sides) struct sides sides = { &workspace };
    AUTO(changeset) struct changeset set = { 0 };
    TRY(pathspec_parse(&cli->repo, &cli->rest, &pathspec));
    TRY(open_sides(cli, checkout, &sides));
    bool quiet = cli_flag(cli, "quiet");
    struct changeset_request request = {
        .checkout = checkout,
        .before = sides.before,
        .after = sides.after,
        .base = sides.base,
        .pathspec = pathspec,
        .flags = (cli_flag(cli, "all") ? CHANGESET_IGNORED : 0) |
                 (quiet || cli_flag(cli, "no-renames") ? 0 : CHANGESET_RENAMES),
    };
    TRY(changeset_make(&request, &set));
    TRY(show(cli, plan, &set));
    changeset_note_ignored(&set, &sides.findings);
    TRY(quiet ? 0 : cli_say_findings(checkout, &sides.findings));
    return set.count && (quiet || cli_flag(cli, "exit-code")) ? EXIT_NO : EXIT_DONE;
}

static int run_diff(struct cli *cli)
{
    struct plan plan = { 0 };
    TRY(read_options(cli, &plan));
    if (cli_flag(cli, "quiet") || (plan.summary && plan.summary->detail == PATCH_NAMES))
        return compare(cli, &plan);
    /* Starting libgit2 takes as long as all the rest of a small diff. */
    libgit_init_ahead();
    int status = compare(cli, &plan);
    TRY(libgit_init());
    return status;
}

static const struct cli_option options[] = {
    { "stat", 0, NULL, "Show how many lines changed in each file" },
    { "numstat", 0, NULL, "The same, as numbers for a program" },
    { "shortstat", 0, NULL, "Show only the totals" },
    { "name-status", 0, NULL, "Show each file's name, and how it changed" },
    { "name-only", 0, NULL, "Show each file's name" },
    { "null", 'z', NULL, "End each of those names with a NUL, and quote none" },
    { "patch", 'p', NULL, "Show the patch after --stat or --numstat" },
    { "exit-code", 0, NULL, "Exit 1 if there are differences" },
    { "quiet", 'q', NULL, "The same, and print nothing" },
    { "all", 'a', NULL, "Show ignored files too" },
    { "since-review", 0, NULL, "Show only what the agent changed since the last review" },
    { "no-renames", 0, NULL, "Show a renamed file as deleted and added" },
    { "ignore-all-space", 'w', NULL, "Pass over changes of white space alone" },
    { "binary", 0, NULL, "Show binary patches on a terminal too" },
    { "full-index", 0, NULL, "Show whole blob ids" },
    OUTPUT_OPTIONS,
    { 0 },
};

const struct cli_command cli_diff = {
    .name = "diff",
    .usage = "NAME[@POINT] [OTHER[@POINT]] [-- PATH...]",
    .summary = "Show what a workspace changed",
    .details = "Prints a patch that 'git apply' takes: what the workspace changed since it left\n"
               "the repository or was last merged, committed there or not. With OTHER, the patch\n"
               "leads from NAME to OTHER. A POINT is a step from 'wsfs log', a snapshot's label\n"
               "or 'base'. Each PATH is a git pathspec.\n"
               "\n"
               "Files count if the workspace's git tracks them, or the ignore rules would let\n"
               "them in once merged. The repository's attributes apply, not the workspace's.\n"
               "Real secrets are redacted. On a terminal, control characters are escaped and\n"
               "binary files are only named. A file over 256 MiB has no patch: leave it out\n"
               "with ':!PATH', or use --stat.",
    .example = "wsfs diff fix-login --stat -- src",
    .options = options,
    .min_args = 1,
    .max_args = 2,
    .takes_rest = true,
    .name_from_mount = true,
    .only_reads = true,
    .run = run_diff,
};
