/* wsfs list */
#include "cli/inspect/homes.h"
#include "cli/inspect/inspect.h"
#include "sandbox/launch/runs.h"
#include "sync/diff/printer.h"
#include "sync/exchange/unmerged.h"
#include "util/text.h"
#include "util/thread.h"

enum {
    OVERLAPS_SHOWN = 20,
};

struct row {
    const struct workspace *workspace;
    struct unmerged work;
    struct run_list runs;
    char *error; /* why the two above are not known, or NULL */
};

/* The files that exactly these workspaces have changed and not merged. */
struct overlap {
    VEC(size_t) rows;
    struct strings paths;
};

struct listing {
    VEC(struct row) rows;
    VEC(struct overlap *) overlaps;
};

static void listing_drop(struct listing *listing)
{
    VEC_EACH (row, &listing->rows) {
        unmerged_drop(&row->work);
        run_list_drop(&row->runs);
        free(row->error);
    }
    VEC_EACH (overlap, &listing->overlaps) {
        free((*overlap)->rows.items);
        strings_drop(&(*overlap)->paths);
        free(*overlap);
    }
    free(listing->rows.items);
    free(listing->overlaps.items);
}

static int fill_row(const struct cli *cli, struct homes *homes, struct row *row)
{
    const struct workspace *workspace = row->workspace;
    AUTO(view) struct view *view = NULL;
    TRY(runs_list(cli->repo.store, workspace->id, &row->runs));
    TRY(view_peek(cli->client, workspace->name, &view));
    return unmerged_find(homes_checkout(homes, cli, workspace), workspace, view, &row->work);
}

/* `rows` holds their indexes, as bytes. */
static struct overlap *overlap_of(struct listing *listing, struct map *by_rows,
                                  const struct buf *rows)
{
    struct map_slot *slot = map_insert(by_rows, rows->data, rows->len);
    if (slot->value)
        return slot->value;
    struct overlap *overlap = slot->value = xcalloc(1, sizeof *overlap);
    overlap->rows.items = xmemdup(rows->data, rows->len);
    overlap->rows.count = overlap->rows.room = rows->len / sizeof(size_t);
    VEC_PUSH(&listing->overlaps, overlap);
    return overlap;
}

static void find_overlaps(struct listing *listing)
{
    AUTO(map) struct map by_path = { 0 };
    AUTO(map) struct map by_rows = { 0 };
    for (size_t i = 0; i < listing->rows.count; i++) {
        VEC_EACH (path, &listing->rows.items[i].work.files) {
            struct map_slot *slot = map_insert(&by_path, *path, strlen(*path));
            slot->value = slot->value ?: xcalloc(1, sizeof(struct buf));
            buf_add(slot->value, &i, sizeof i);
        }
    }
    /* By way of the rows, so that the order is the same every time. */
    VEC_EACH (row, &listing->rows) {
        VEC_EACH (path, &row->work.files) {
            struct buf *rows = map_remove(&by_path, *path, strlen(*path));
            if (!rows)
                continue;
            if (rows->len > sizeof(size_t))
                strings_add(&overlap_of(listing, &by_rows, rows)->paths, *path);
            buf_drop(rows);
            free(rows);
        }
    }
}

static const char *name_at(const struct listing *listing, size_t index)
{
    return listing->rows.items[index].workspace->name;
}

static json_t *json_overlaps(const struct listing *listing, size_t index)
{
    json_t *list = json_array();
    VEC_EACH (overlap, &listing->overlaps) {
        AUTO(strings) struct strings others = { 0 };
        VEC_EACH (row, &(*overlap)->rows)
            if (*row != index)
                strings_add(&others, name_at(listing, *row));
        if (others.count < (*overlap)->rows.count)
            json_array_append_new(list, json_pack("{s:o, s:o}", "workspaces", json_texts(&others),
                                                  "paths", json_texts(&(*overlap)->paths)));
    }
    return list;
}

static json_t *json_runs(const struct run_list *runs)
{
    json_t *list = json_array();
    VEC_EACH (run, runs)
        json_array_append_new(list, json_pack("{s:i, s:o, s:o}", "pid", run->pid, "program",
                                              json_text(run->program), "started",
                                              json_time(run->started)));
    return list;
}

static json_t *json_row(const struct listing *listing, size_t index)
{
    const struct row *row = &listing->rows.items[index];
    const struct workspace *workspace = row->workspace;
    AUTO(buf) struct buf unmerged = { 0 };
    unmerged_describe(&row->work, &unmerged);
    return json_pack("{s:o, s:o, s:o, s:o, s:I, s:b, s:o, s:o, s:o, s:b, s:b, s:o, s:o, s:o, s:o}",
                     "name", json_text(workspace->name), "parent",
                     json_text(*workspace->parent ? workspace->parent : NULL), "created",
                     json_time(workspace->created), "changed",
                     row->error ? json_null() : json_integer((json_int_t)row->work.changed.count),
                     "size", (json_int_t)workspace->size, "merged",
                     !row->error && !unmerged_any(&row->work), "unmerged", json_text(unmerged.data),
                     "running", json_runs(&row->runs), "path", json_text(workspace->path),
                     "mounted", workspace->mounted, "read_only", workspace->read_only, "writable",
                     json_texts(&workspace->writable), "worktree", json_text(workspace->worktree),
                     "overlaps", json_overlaps(listing, index), "error", json_text(row->error));
}

static const char *const headings[] = { "NAME", "PARENT", "AGE",     "CHANGED",
                                        "SIZE", "MERGED", "RUNNING", "PATH" };

static void add_cells(const struct row *row, int64_t now, struct strings *cells)
{
    const struct workspace *workspace = row->workspace;
    AUTO(buf) struct buf running = { 0 };
    VEC_EACH (run, &row->runs) {
        buf_puts(&running, running.len ? "," : "");
        text_escape(&running, run->program, strlen(run->program), "");
    }
    AUTO(mem) char *path = text_safe(workspace->path);
    strings_adopt(cells, text_safe(workspace->name));
    strings_adopt(cells, text_safe(*workspace->parent ? workspace->parent : "-"));
    strings_add(cells, text_duration(MAX(now - workspace->created, 0) / SECOND).text);
    strings_adopt(cells, row->error ? xstrdup("?") : xformat("%zu", row->work.changed.count));
    strings_add(cells, text_size(workspace->size).text);
    strings_add(cells, row->error ? "?" : unmerged_any(&row->work) ? "no" : "yes");
    strings_add(cells, running.len ? running.data : "-");
    strings_adopt(cells, xformat("%s%s", path, workspace->mounted ? "" : " (not mounted)"));
}

static void print_table(const struct listing *listing)
{
    AUTO(strings) struct strings cells = { 0 };
    int widths[COUNT(headings)] = { 0 };
    int64_t now = clock_wall();
    for (size_t i = 0; i < COUNT(headings); i++)
        strings_add(&cells, headings[i]);
    VEC_EACH (row, &listing->rows)
        add_cells(row, now, &cells);
    for (size_t i = 0; i < cells.count; i++)
        widths[i % COUNT(widths)] = MAX(widths[i % COUNT(widths)], printer_width(cells.items[i]));
    for (size_t i = 0; i < cells.count; i++) {
        size_t column = i % COUNT(widths);
        if (column + 1 == COUNT(widths))
            cli_print("%s\n", cells.items[i]);
        else
            cli_print("%s%*s  ", cells.items[i], widths[column] - printer_width(cells.items[i]),
                      "");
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
            buf_printf(&line, "%s%s", line.len ? ", " : "", name_at(listing, *row));
        AUTO(mem) char *paths = text_name_some(&overlap->paths, UNMERGED_NAMED);
        cli_print("  %s: %s\n", line.data, paths);
    }
    if (count > OVERLAPS_SHOWN)
        cli_print("  and %zu more; --json has them all\n", count - OVERLAPS_SHOWN);
}

static void print_listing(const struct cli *cli, const struct listing *listing)
{
    if (cli->json) {
        json_t *list = json_array();
        for (size_t i = 0; i < listing->rows.count; i++)
            json_array_append_new(list, json_row(listing, i));
        cli_print_json(list);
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

static bool has_gone(const struct cli *cli, const char *name)
{
    AUTO(workspace) struct workspace workspace = { 0 };
    return workspace_get(cli->client, name, &workspace) == -ENOENT;
}

/* One damaged workspace does not hide the others. */
static void survey(const struct cli *cli, const struct workspaces *workspaces, struct listing *out)
{
    AUTO(homes) struct homes homes = { 0 };
    VEC_EACH (workspace, workspaces) {
        struct row row = { .workspace = workspace };
        int r = fill_row(cli, &homes, &row);
        if (r < 0) {
            row.error = xstrdup(error_text(r));
            unmerged_drop(&row.work);
        }
        if (r < 0 && has_gone(cli, workspace->name)) {
            run_list_drop(&row.runs);
            free(row.error);
            continue;
        }
        VEC_PUSH(&out->rows, row);
    }
    find_overlaps(out);
}

static int run_list(struct cli *cli)
{
    AUTO(workspaces) struct workspaces workspaces = { 0 };
    AUTO(listing) struct listing listing = { 0 };
    TRY(cli_find_repo(cli));
    /* Looking at a repository that has never had a workspace leaves nothing in it. */
    if (access(cli->repo.store, F_OK) == 0 || errno != ENOENT) {
        TRY(cli_connect(cli));
        TRY(workspace_list(cli->client, &workspaces));
    }
    if (cli_flag(cli, "names") && !cli->json) {
        VEC_EACH (workspace, &workspaces)
            cli_print("%s\n", workspace->name);
        return EXIT_DONE;
    }
    survey(cli, &workspaces, &listing);
    print_listing(cli, &listing);
    return EXIT_DONE;
}

static const struct cli_option options[] = {
    { "names", 'q', NULL, "Print only the names, one to a line" },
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
               "Below the table are the files with unmerged changes in more than one workspace,\n"
               "where merges may conflict.",
    .example = "wsfs list --json | jq -r '.[] | select(.merged | not) | .name'",
    .options = options,
    .run = run_list,
};
