/* wsfs log */
#include "cli/inspect/inspect.h"
#include "cli/inspect/log_outline.h"
#include "cli/inspect/log_turns.h"
#include "cli/inspect/pager.h"
#include "cli/inspect/step_text.h"
#include "sync/log/remote_steps.h"
#include "sync/log/step_summary.h"
#include "sync/log/step_walk.h"
#include "util/text.h"

struct reader {
    const struct cli *cli;
    struct step_text how;
    struct printer printer;
    struct step_walk walk;
    struct view *base; /* if the steps' contents are wanted */
    struct outline outline;
    struct outline_entry entry; /* the next to be printed */
    json_t *elsewhere;          /* the chosen steps from other machines, oldest first */
};

static void reader_drop(struct reader *reader)
{
    printer_drop(&reader->printer);
    step_walk_drop(&reader->walk);
    view_drop(&reader->base);
    outline_drop(&reader->outline);
    json_decref(reader->elsewhere);
}

struct step_changes {
    struct step_views views;
    struct changeset set;
};

static void step_changes_drop(struct step_changes *changes)
{
    changeset_drop(&changes->set);
    step_views_drop(&changes->views);
}

/* -ESTALE if what the files held is no longer kept. */
static int read_changes(struct reader *reader, const struct history_step *step,
                        struct step_changes *out)
{
    TRY(step_walk_views(&reader->walk, step, &out->views));
    struct changeset_request request = {
        .checkout = reader->how.checkout,
        .before = out->views.before,
        .after = out->views.after,
        .base = reader->base,
        .pathspec = reader->how.pathspec,
        .flags = CHANGESET_RENAMES | (reader->how.all ? CHANGESET_IGNORED : 0),
    };
    return changeset_make(&request, &out->set);
}

static int print_changes(struct reader *reader, const struct history_step *step)
{
    AUTO(step_changes) struct step_changes changes = { 0 };
    struct printer *printer = &reader->printer;
    int r = read_changes(reader, step, &changes);
    if (r == -ESTALE)
        printer_line(printer, NULL, "    (its contents are no longer kept)");
    if (r < 0 || !changes.set.count)
        return r == -ESTALE ? 0 : r;
    if (cli_flag(reader->cli, "stat")) {
        buf_putc(&printer->text, '\n');
        TRY(patch_print_stat(&changes.set, printer));
    }
    if (cli_flag(reader->cli, "patch")) {
        buf_putc(&printer->text, '\n');
        TRY(patch_print_all_that_fit(&changes.set, printer));
    }
    buf_putc(&printer->text, '\n');
    return 0;
}

/* Says so where the turn is another than that of the step above. */
static int print_turn(struct reader *reader, uint64_t number, uint64_t above)
{
    if (!number && above)
        printer_line(&reader->printer, COLOUR_YELLOW, "no turn");
    if (!number || number == above)
        return 0;
    AUTO(turn) struct turn turn = { 0 };
    TRY(turn_read(reader->how.log->present, number, false, &turn));
    return step_text_turn(&reader->how, &turn, &reader->printer);
}

static int print_step(struct reader *reader, const struct history_step *step)
{
    TRY(step_text_print(&reader->how, step, &reader->printer));
    return reader->base ? print_changes(reader, step) : 0;
}

/* Moves on. Steps from other machines come only after all of the workspace's own. */
static int advance(struct reader *reader)
{
    TRY(outline_next(&reader->outline, &reader->entry));
    return reader->entry.step ? 0
                              : remote_steps_read(reader->how.log, reader->how.pathspec,
                                                  reader->outline.left, &reader->elsewhere);
}

static int print_first_snapshots(struct reader *reader)
{
    AUTO(strings) struct strings labels = { 0 };
    step_summary_snapshots(reader->how.log, NULL, &labels);
    int complete = labels.count ? outline_is_complete(&reader->outline) : 0;
    if (complete > 0)
        step_text_snapshots(reader->how.log, NULL, &reader->printer);
    return complete;
}

static int print_newest_first(struct reader *reader)
{
    struct printer *printer = &reader->printer;
    for (uint64_t above = 0;;) {
        const struct history_step *step = reader->entry.step;
        outline_print_fold(&reader->entry, printer);
        if (!step)
            break;
        TRY(print_turn(reader, step_turn(step), above));
        above = step_turn(step);
        step_text_snapshots(reader->how.log, step, printer);
        TRY(print_step(reader, step));
        TRY(printer_drain(printer));
        TRY(advance(reader));
    }
    TRY(print_first_snapshots(reader));
    for (size_t i = json_array_size(reader->elsewhere); i-- > 0;)
        TRY(step_text_elsewhere(&reader->how, json_array_get(reader->elsewhere, i), printer));
    return printer_flush(printer);
}

/* The text of a step and of the folded ones after it. The oldest has no step. */
struct page {
    struct buf text;
    uint64_t turn;
};

struct pages {
    struct page *items;
    size_t count, room;
};

static void pages_drop(struct pages *pages)
{
    VEC_FREE(pages, page, buf_drop(&page->text));
}

static int write_pages(struct reader *reader, struct pages *out)
{
    struct printer *printer = &reader->printer;
    for (;;) {
        const struct history_step *step = reader->entry.step;
        if (step) {
            TRY(print_step(reader, step));
            step_text_snapshots(reader->how.log, step, printer);
        }
        outline_print_fold(&reader->entry, printer);
        VEC_PUSH(out, (struct page){ printer->text, step ? step_turn(step) : 0 });
        printer->text = (struct buf){ 0 };
        if (!step)
            return 0;
        TRY(advance(reader));
    }
}

/* The journal is undone from its end, so the text of each step waits for its turn. */
static int print_oldest_first(struct reader *reader)
{
    struct printer *printer = &reader->printer;
    AUTO(pages) struct pages pages = { 0 };
    __auto_type write = TAKE(printer->write);
    TRY(write_pages(reader, &pages));
    printer->write = write;
    for (size_t i = 0; i < json_array_size(reader->elsewhere); i++)
        TRY(step_text_elsewhere(&reader->how, json_array_get(reader->elsewhere, i), printer));
    TRY(print_first_snapshots(reader));
    for (size_t i = pages.count; i-- > 0;) {
        const struct page *page = &pages.items[i];
        TRY(i + 1 < pages.count ? print_turn(reader, page->turn, page[1].turn) : 0);
        buf_add(&printer->text, page->text.data, page->text.len);
        TRY(printer_drain(printer));
    }
    return printer_flush(printer);
}

static int print_text(struct reader *reader)
{
    AUTO(pager) struct pager pager = { 0 };
    if ((reader->outline.matched || json_array_size(reader->elsewhere)) &&
        !cli_flag(reader->cli, "no-pager"))
        TRY(pager_start(reader->how.checkout, "log", &pager));
    return cli_flag(reader->cli, "reverse") ? print_oldest_first(reader)
                                            : print_newest_first(reader);
}

static int add_json_files(struct reader *reader, const struct history_step *step, json_t *object)
{
    AUTO(step_changes) struct step_changes changes = { 0 };
    json_t *files = json_null();
    int r = read_changes(reader, step, &changes);
    if (r == 0)
        r = patch_json(&changes.set, cli_flag(reader->cli, "patch") ? PATCH_TEXT : PATCH_LINES,
                       &reader->printer, &files);
    json_object_set_new(object, "files", files);
    return r == -ESTALE ? 0 : r;
}

static int print_json(struct reader *reader)
{
    AUTO(json) json_t *newest_first = json_array();
    while (reader->entry.step) {
        json_t *object = NULL;
        TRY(step_summary_json(reader->how.log, reader->entry.step, reader->how.checkout,
                              &reader->printer, &object));
        json_array_append_new(newest_first, object);
        TRY(reader->base ? add_json_files(reader, reader->entry.step, object) : 0);
        TRY(advance(reader));
    }
    json_t *steps = json_copy(reader->elsewhere);
    for (size_t i = json_array_size(newest_first); i-- > 0;)
        json_array_append(steps, json_array_get(newest_first, i));
    cli_print_json(steps);
    return 0;
}

static int run_log(struct cli *cli)
{
    const char *spec = cli->args.items[0];
    uint64_t most = UINT64_MAX;
    TRY(cli_number(cli, "max-count", 0, INT64_MAX, &most));
    TRY(cli_exclusive(cli, "turns", "patch"));
    TRY(cli_exclusive(cli, "turns", "stat"));
    TRY(cli_connect_to(cli, spec, NULL));
    AUTO(checkout) struct checkout *checkout = checkout_new(&cli->repo);
    AUTO(pathspec) struct pathspec *pathspec = NULL;
    AUTO(step_log) struct step_log log = { 0 };
    TRY(pathspec_parse(&cli->repo, &cli->rest, &pathspec));
    TRY(step_log_open(cli->client, spec, &log));
    TRY(known_values_learn(checkout, log.present));

    AUTO(reader)
    struct reader reader = { .cli = cli,
                             .how = { &log, checkout, pathspec, cli_flag(cli, "all") },
                             .walk = { log.present } };
    TRY(output_from_options(cli, checkout, &reader.printer));
    if (cli_flag(cli, "turns")) {
        int r = log_turns_print(cli, &reader.how, most, &reader.printer);
        return reader.printer.reader_left ? EXIT_DONE : r;
    }
    TRY(outline_open(&reader.how, !cli->json && !reader.how.all && !pathspec, most,
                     &reader.outline));
    TRY(advance(&reader));
    if (cli_flag(cli, "patch") || cli_flag(cli, "stat"))
        TRY(view_link(log.present, LINK_BASE, &reader.base));
    int r = cli->json ? print_json(&reader) : print_text(&reader);
    if (r < 0 && !reader.printer.reader_left)
        return r;
    output_advise_rotation(&reader.printer);
    return EXIT_DONE;
}

static const struct cli_option options[] = {
    { "patch", 'p', NULL, "Show each step's patch" },
    { "stat", 0, NULL, "Show how many lines each step changed" },
    { "max-count", 'n', "COUNT", "Show only the latest steps" },
    { "reverse", 0, NULL, "Show the oldest step first" },
    { "turns", 0, NULL, "Show each prompt, and what its steps changed" },
    { "all", 'a', NULL, "Fold nothing, and show the real command lines" },
    OUTPUT_OPTIONS,
    { 0 },
};

const struct cli_command cli_log = {
    .name = "log",
    .usage = "NAME[@POINT] [-p] [-- PATH...]",
    .summary = "Show which command wrote which files",
    .details = "Prints the workspace's journal, newest step first. A step is one tool call of an\n"
               "agent, one command's writes with those of its children, or the requests of a\n"
               "run. Its number works in 'wsfs undo' and as NAME@STEP. With a POINT the log ends\n"
               "there, and with a PATH it has only the steps that wrote there. Model requests,\n"
               "MCP reads and steps that changed only ignored files or directories are folded.\n"
               "\n"
               "The JSON is an array of all steps, oldest first, each with step, kind, command,\n"
               "title, commands, turn, pid, time, end, paths, temporary, git, refused, requests\n"
               "and snapshots. With -p or --stat each also has files, as 'wsfs diff --json'\n"
               "prints them. With --turns it has turn, time, prompt, steps and paths.\n"
               "\n"
               "Steps that came with 'wsfs pull' are listed as 'elsewhere', before the others.\n"
               "They have a time, a command and paths, but no number and no contents.",
    .example = "wsfs log fix-login -p -- src/auth.c",
    .options = options,
    .min_args = 1,
    .max_args = 1,
    .takes_rest = true,
    .name_from_mount = true,
    .only_reads = true,
    .run = run_log,
};
