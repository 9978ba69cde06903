/* wsfs log */
#include "cli/inspect/inspect.h"
#include "cli/inspect/log_outline.h"
#include "cli/inspect/log_turns.h"
#include "cli/inspect/pager.h"
#include "cli/inspect/step_text.h"
#include "sync/log/remote_steps.h"
#include "sync/log/step_summary.h"
#include "util/text.h"

struct reader {
    const struct cli *cli;
    struct step_text how;
    struct printer printer;
    struct step_walk *walk; /* if the steps' contents are wanted */
    struct view *base;      /* with the walk */
    struct outline outline;
    struct turns turns;
    json_t *elsewhere; /* the chosen steps from other machines, oldest first */
};

static void reader_drop(struct reader *reader)
{
    printer_drop(&reader->printer);
    step_walk_free(reader->walk);
    view_drop(&reader->base);
    outline_drop(&reader->outline);
    turns_drop(&reader->turns);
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
static int read_changes(const struct reader *reader, const struct history_step *step,
                        struct step_changes *out)
{
    TRY(step_walk_views(reader->walk, step, &out->views));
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
static int print_turn(struct reader *reader, const struct outline_entry *entry, bool newest_first)
{
    const struct outline *outline = &reader->outline;
    uint64_t above = 0;
    for (size_t i = entry - outline->items; (i += newest_first ? -1 : 1) < outline->count;) {
        above = outline->items[i].turn;
        if (!outline_is_folded(&outline->items[i]))
            break;
    }
    if (entry->turn && entry->turn != above)
        return step_text_turn(&reader->how, turns_find(&reader->turns, entry->turn),
                              &reader->printer);
    if (!entry->turn && above)
        printer_line(&reader->printer, COLOUR_YELLOW, "no turn");
    return 0;
}

static int print_step(struct reader *reader, const struct outline_entry *entry, bool newest_first)
{
    const struct history_step *step = entry->newest;
    if (outline_is_folded(entry)) {
        outline_print_fold(entry, &reader->printer);
        return printer_drain(&reader->printer);
    }
    TRY(print_turn(reader, entry, newest_first));
    if (newest_first)
        step_text_snapshots(reader->how.log, step, &reader->printer);
    TRY(step_text_print(&reader->how, step, &reader->printer));
    if (reader->walk)
        TRY(print_changes(reader, step));
    if (!newest_first)
        step_text_snapshots(reader->how.log, step, &reader->printer);
    return printer_drain(&reader->printer);
}

static int print_newest_first(struct reader *reader)
{
    VEC_EACH (entry, &reader->outline)
        TRY(print_step(reader, entry, true));
    if (reader->outline.complete)
        step_text_snapshots(reader->how.log, NULL, &reader->printer);
    for (size_t i = json_array_size(reader->elsewhere); i-- > 0;)
        TRY(step_text_elsewhere(&reader->how, json_array_get(reader->elsewhere, i),
                                &reader->printer));
    return printer_flush(&reader->printer);
}

struct pages {
    struct buf *items;
    size_t count, room;
};

static void pages_drop(struct pages *pages)
{
    VEC_FREE(pages, page, buf_drop(page));
}

/* The journal is undone from its end, so the text of each step waits for its turn. */
static int print_oldest_first(struct reader *reader)
{
    struct printer *printer = &reader->printer;
    AUTO(pages) struct pages pages = { 0 };
    __auto_type write = TAKE(printer->write);
    VEC_EACH (entry, &reader->outline) {
        TRY(print_step(reader, entry, false));
        VEC_PUSH(&pages, printer->text);
        printer->text = (struct buf){ 0 };
    }
    printer->write = write;
    for (size_t i = 0; i < json_array_size(reader->elsewhere); i++)
        TRY(step_text_elsewhere(&reader->how, json_array_get(reader->elsewhere, i), printer));
    if (reader->outline.complete)
        step_text_snapshots(reader->how.log, NULL, printer);
    for (size_t i = pages.count; i-- > 0;) {
        buf_add(&printer->text, pages.items[i].data, pages.items[i].len);
        TRY(printer_drain(printer));
    }
    return printer_flush(printer);
}

static int print_text(struct reader *reader)
{
    AUTO(pager) struct pager pager = { 0 };
    if ((reader->outline.count || json_array_size(reader->elsewhere)) &&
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
    VEC_EACH (entry, &reader->outline) {
        json_t *object = NULL;
        TRY(step_summary_json(reader->how.log, entry->newest, reader->how.checkout,
                              &reader->printer, &object));
        json_array_append_new(newest_first, object);
        if (reader->walk)
            TRY(add_json_files(reader, entry->newest, object));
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
    TRY(step_log_read(cli->client, spec, &log));
    TRY(known_values_learn(checkout, log.present));

    AUTO(reader)
    struct reader reader = { .cli = cli,
                             .how = { &log, checkout, pathspec, cli_flag(cli, "all") } };
    TRY(output_from_options(cli, checkout, &reader.printer));
    if (cli_flag(cli, "turns")) {
        int r = log_turns_print(cli, &reader.how, most, &reader.printer);
        return reader.printer.reader_left ? EXIT_DONE : r;
    }
    turns_list(&log, &reader.turns);
    TRY(outline_make(&reader.how, !cli->json && !reader.how.all && !pathspec, most,
                     &reader.outline));
    TRY(remote_steps_read(&log, pathspec, most - reader.outline.shown, &reader.elsewhere));
    if (cli_flag(cli, "patch") || cli_flag(cli, "stat")) {
        TRY(view_link(log.present, LINK_BASE, &reader.base));
        reader.walk = step_walk_new(&log);
    }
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
