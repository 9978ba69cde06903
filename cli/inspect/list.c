/* wsfs list */
#include <poll.h>
#include <stdio.h>

#include "cli/inspect/inspect.h"
#include "cli/inspect/listing.h"
#include "sync/diff/printer.h"
#include "util/text.h"
#include "util/thread.h"

#define WATCH_PAUSE SECOND
#define AGES_LAST (10 * SECOND)

enum {
    OVERLAPS_SHOWN = 20,
    TASK_SHOWN = 40,
    WATCH_RESTS = 3, /* times as long as it has worked */
};

static char *cell_name(const struct listing_row *row)
{
    return text_safe(row->workspace->name);
}

static char *cell_parent(const struct listing_row *row)
{
    return *row->workspace->parent ? text_safe(row->workspace->parent) : NULL;
}

static char *time_since(int64_t time)
{
    return xstrdup(text_duration(MAX(clock_wall() - time, 0) / SECOND).text);
}

static char *cell_age(const struct listing_row *row)
{
    return time_since(row->workspace->created);
}

static char *cell_changed(const struct listing_row *row)
{
    return row->error ? xstrdup("?") : xformat("%zu", row->work.changed.count);
}

static char *cell_size(const struct listing_row *row)
{
    return xstrdup(text_size(row->workspace->size).text);
}

static char *cell_merged(const struct listing_row *row)
{
    return xstrdup(row->error ? "?" : unmerged_any(&row->work) ? "no" : "yes");
}

static char *cell_running(const struct listing_row *row)
{
    struct buf running = { 0 };
    VEC_EACH (run, &row->runs) {
        buf_puts(&running, running.len ? "," : "");
        text_escape(&running, run->program, strlen(run->program), "");
    }
    return running.data;
}

static char *cell_state(const struct listing_row *row)
{
    const struct status *status = &row->status;
    const char *name = status_state_name(status->state);
    if (status->state == STATE_FAILED && status->exit_status != PULSE_NO_STATUS)
        return xformat("%s:%d", name, status->exit_status);
    return xformat("%s%s", name, status->wants_approval ? ":approve" : "");
}

static char *cell_active(const struct listing_row *row)
{
    return row->status.active ? time_since(row->status.active) : NULL;
}

static char *cell_ports(const struct listing_row *row)
{
    struct buf ports = { 0 };
    VEC_EACH (port, &row->status.ports) {
        buf_printf(&ports, "%s%u", ports.len ? "," : "", port->outer);
        if (port->inner != port->outer)
            buf_printf(&ports, ":%u", port->inner);
    }
    return ports.data;
}

static char *cell_comments(const struct listing_row *row)
{
    return row->comments ? xformat("%zu", row->comments) : NULL;
}

static char *cell_task(const struct listing_row *row)
{
    const char *task = row->status.task;
    if (!task)
        return NULL;
    size_t len = 0, line = strcspn(task, "\n");
    for (int characters = 0; len < line && characters < TASK_SHOWN; characters++)
        len += text_utf8_length(task + len, line - len) ?: 1;
    struct buf cell = { 0 };
    text_escape(&cell, task, len, "");
    buf_puts(&cell, task[len] ? "..." : "");
    return cell.data;
}

static char *cell_path(const struct listing_row *row)
{
    AUTO(mem) char *path = text_safe(row->workspace->path);
    return xformat("%s%s", path, row->workspace->mounted ? "" : " (not mounted)");
}

static bool has_task(const struct listing_row *row)
{
    return row->status.task;
}

static bool has_ports(const struct listing_row *row)
{
    return row->status.ports.count;
}

static bool has_comments(const struct listing_row *row)
{
    return row->comments;
}

static const struct column {
    const char *heading;
    char *(*cell)(const struct listing_row *row); /* the caller owns it; NULL is shown as "-" */
    bool (*wanted)(
        const struct listing_row *row); /* if set, the column is there only if a row wants it */
} columns[] = {
    { "NAME", cell_name },
    { "PARENT", cell_parent },
    { "AGE", cell_age },
    { "CHANGED", cell_changed },
    { "SIZE", cell_size },
    { "MERGED", cell_merged },
    { "RUNNING", cell_running },
    { "STATE", cell_state, has_task },
    { "ACTIVE", cell_active, has_task },
    { "PORTS", cell_ports, has_ports },
    { "COMMENTS", cell_comments, has_comments },
    { "TASK", cell_task, has_task },
    { "PATH", cell_path },
};

/* Adds a column to the heading and to each line after it. */
static void add_column(const struct listing *listing, const struct column *column,
                       struct buf *lines)
{
    AUTO(strings) struct strings cells = { 0 };
    bool wanted = !column->wanted, is_last = column + 1 == columns + COUNT(columns);
    int width = 0;
    strings_add(&cells, column->heading);
    VEC_EACH (row, &listing->rows) {
        strings_adopt(&cells, column->cell(row) ?: xstrdup("-"));
        wanted = wanted || column->wanted(row);
    }
    VEC_EACH (cell, &cells)
        width = MAX(width, printer_width(*cell));
    for (size_t i = 0; wanted && i < cells.count; i++)
        buf_printf(&lines[i], "%s%*s", cells.items[i],
                   is_last ? 0 : width - printer_width(cells.items[i]) + 2, "");
}

static void print_table(const struct listing *listing)
{
    AUTO(mem) struct buf *lines = xcalloc(listing->rows.count + 1, sizeof *lines);
    for (size_t i = 0; i < COUNT(columns); i++)
        add_column(listing, &columns[i], lines);
    for (size_t i = 0; i <= listing->rows.count; i++) {
        cli_print("%s\n", buf_text(&lines[i]));
        buf_drop(&lines[i]);
    }
}

static void print_overlaps(const struct listing *listing)
{
    size_t count = listing->overlaps.count;
    if (count)
        cli_print("\nChanged in more than one workspace:\n");
    for (size_t i = 0; i < MIN(count, OVERLAPS_SHOWN); i++) {
        const struct overlap *overlap = listing->overlaps.items[i];
        AUTO(buf) struct buf line = { 0 };
        VEC_EACH (row, &overlap->rows)
            buf_printf(&line, "%s%s", line.len ? ", " : "", listing_name_at(listing, *row));
        AUTO(mem) char *paths = text_name_some(&overlap->paths, UNMERGED_NAMED);
        cli_print("  %s: %s\n", line.data, paths);
    }
    if (count > OVERLAPS_SHOWN)
        cli_print("  and %zu more; --json has them all\n", count - OVERLAPS_SHOWN);
}

static void print_listing(const struct cli *cli, const struct listing *listing)
{
    if (cli->json) {
        cli_print_json(listing_json(listing));
    } else if (listing->rows.count) {
        print_table(listing);
        print_overlaps(listing);
    } else {
        cli_say("no workspaces; make one with 'wsfs fork NAME'");
    }
    VEC_EACH (row, &listing->rows)
        if (row->error)
            cli_say("cannot tell what '%s' holds: %s", row->workspace->name, row->error);
}

/* With `last`, only if there is news or `due`. Returns 1 if it has printed. */
static int show(struct cli *cli, struct buf *last, bool due)
{
    AUTO(listing) struct listing listing = { 0 };
    if (last && due)
        buf_resize(last, 0);
    int made = listing_make(cli, last, &listing);
    if (made <= 0)
        return made;
    if (last && !cli->json && isatty(STDOUT_FILENO))
        fputs("\033[H\033[J", stdout);
    print_listing(cli, &listing);
    return 1;
}

/* Ends when its reader leaves. A slow listing is made less often. */
static int watch(struct cli *cli)
{
    AUTO(buf) struct buf last = { 0 };
    bool shows_ages = !cli->json && isatty(STDOUT_FILENO);
    for (int64_t shown = 0;;) {
        int64_t began = clock_steady();
        int r = show(cli, &last, !shown || (shows_ages && began - shown >= AGES_LAST));
        /* The daemon may have been restarted. */
        if (r < 0 && shown) {
            client_close(TAKE(cli->client));
            r = show(cli, &last, true);
        }
        TRY(r);
        shown = r ? began : shown;
        int64_t pause = MAX(WATCH_PAUSE, (clock_steady() - began) * WATCH_RESTS);
        if (fflush(stdout) != 0 ||
            poll(&(struct pollfd){ STDOUT_FILENO, 0, 0 }, 1, (int)(pause / MILLISECOND)) > 0)
            return EXIT_DONE;
    }
}

static int run_list(struct cli *cli)
{
    TRY(cli_exclusive(cli, "names", "watch"));
    TRY(cli_find_repo(cli));
    if (cli_flag(cli, "watch"))
        return watch(cli);
    if (!cli_flag(cli, "names") || cli->json) {
        TRY(show(cli, NULL, true));
        return EXIT_DONE;
    }
    AUTO(workspaces) struct workspaces workspaces = { 0 };
    TRY(listing_workspaces(cli, &workspaces));
    VEC_EACH (workspace, &workspaces)
        cli_print("%s\n", workspace->name);
    return EXIT_DONE;
}

static const struct cli_option options[] = {
    { "names", 'q', NULL, "Print only the names, one to a line" },
    { "watch", 'w', NULL, "Show them again whenever something changes" },
    { 0 },
};

const struct cli_command cli_list = {
    .name = "list",
    .usage = "",
    .summary = "Show the workspaces",
    .details = "Lists the workspaces, oldest first. CHANGED counts the files that differ from\n"
               "the base, ignored ones aside. SIZE is what the workspace holds beyond what it\n"
               "was forked from. MERGED is yes if removing it would lose no work. RUNNING names\n"
               "what 'wsfs run' started there.\n"
               "\n"
               "Once something has run, STATE is working, waiting (for a person), done, failed\n"
               "or idle. ACTIVE is the time since the last sign of work, PORTS are those that\n"
               "are published, and TASK is the latest prompt, or else the command. COMMENTS\n"
               "counts the open ones.\n"
               "\n"
               "Below the table are the files with unmerged changes in more than one workspace,\n"
               "where merges may conflict.",
    .example = "wsfs list --json | jq -r '.[] | select(.merged | not) | .name'",
    .options = options,
    .only_reads = true,
    .run = run_list,
};
