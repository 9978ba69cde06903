#include "cli/inspect/listing.h"

#include "cli/inspect/homes.h"
#include "sync/review/comments.h"

void listing_drop(struct listing *listing)
{
    VEC_EACH (row, &listing->rows) {
        unmerged_drop(&row->work);
        run_list_drop(&row->runs);
        status_drop(&row->status);
        free(row->error);
    }
    VEC_EACH (overlap, &listing->overlaps) {
        free((*overlap)->rows.items);
        strings_drop(&(*overlap)->paths);
        free(*overlap);
    }
    free(listing->rows.items);
    free(listing->overlaps.items);
    workspaces_drop(&listing->workspaces);
}

static int fill_row(const struct cli *cli, struct homes *homes, struct listing_row *row)
{
    const struct workspace *workspace = row->workspace;
    AUTO(view) struct view *view = NULL;
    TRY(runs_list(cli->repo.store, workspace->id, &row->runs));
    TRY(view_peek(cli->client, workspace->name, &view));
    TRY(status_read(cli->repo.store, workspace->id, view, &row->status));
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

static json_t *json_overlaps(const struct listing *listing, size_t index)
{
    json_t *list = json_array();
    VEC_EACH (overlap, &listing->overlaps) {
        AUTO(strings) struct strings others = { 0 };
        VEC_EACH (row, &(*overlap)->rows)
            if (*row != index)
                strings_add(&others, listing_name_at(listing, *row));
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
    const struct listing_row *row = &listing->rows.items[index];
    const struct workspace *workspace = row->workspace;
    AUTO(buf) struct buf unmerged = { 0 };
    unmerged_describe(&row->work, &unmerged);
    json_t *object =
        json_pack("{s:o, s:o, s:o, s:o, s:I, s:b, s:o, s:o, s:o, s:b, s:b, s:o, s:o, s:o, s:o}",
                  "name", json_text(workspace->name), "parent",
                  json_text(*workspace->parent ? workspace->parent : NULL), "created",
                  json_time(workspace->created), "changed",
                  row->error ? json_null() : json_integer((json_int_t)row->work.changed.count),
                  "size", (json_int_t)workspace->size, "merged",
                  !row->error && !unmerged_any(&row->work), "unmerged", json_text(unmerged.data),
                  "running", json_runs(&row->runs), "path", json_text(workspace->path), "mounted",
                  workspace->mounted, "read_only", workspace->read_only, "writable",
                  json_texts(&workspace->writable), "worktree", json_text(workspace->worktree),
                  "overlaps", json_overlaps(listing, index), "error", json_text(row->error));
    status_set_json(&row->status, object);
    json_object_set_new(object, "comments", json_integer((json_int_t)row->comments));
    return object;
}

json_t *listing_json(const struct listing *listing)
{
    json_t *list = json_array();
    for (size_t i = 0; i < listing->rows.count; i++)
        json_array_append_new(list, json_row(listing, i));
    return list;
}

static bool has_gone(const struct cli *cli, const char *name)
{
    AUTO(workspace) struct workspace workspace = { 0 };
    return workspace_get(cli->client, name, &workspace) == -ENOENT;
}

/* One damaged workspace does not hide the others. */
static void survey(const struct cli *cli, const struct workspaces *workspaces,
                   const size_t *comments, struct listing *out)
{
    AUTO(homes) struct homes homes = { 0 };
    VEC_EACH (workspace, workspaces) {
        struct listing_row row = { .workspace = workspace, .comments = *comments++ };
        int r = fill_row(cli, &homes, &row);
        if (r < 0) {
            row.error = xstrdup(error_text(r));
            unmerged_drop(&row.work);
        }
        if (r < 0 && has_gone(cli, workspace->name)) {
            run_list_drop(&row.runs);
            status_drop(&row.status);
            free(row.error);
            continue;
        }
        VEC_PUSH(&out->rows, row);
    }
    find_overlaps(out);
}

int listing_workspaces(struct cli *cli, struct workspaces *out)
{
    if (access(cli->repo.store, F_OK) < 0 && errno == ENOENT)
        return 0;
    TRY(cli_connect(cli));
    return workspace_list(cli->client, out);
}

/* Bytes that change when the listing does, and are far cheaper to get. */
static void fingerprint(const struct cli *cli, const struct workspace *workspace, struct buf *out)
{
    AUTO(view) struct view *view = NULL;
    AUTO(status) struct status status = { 0 };
    AUTO(run_list) struct run_list runs = { 0 };
    status_of_runs(cli->repo.store, workspace->id, &status);
    ports_list(cli->repo.store, workspace->id, &status.ports);
    runs_list(cli->repo.store, workspace->id, &runs);
    uint64_t facts[] = { workspace->id,
                         workspace->mounted,
                         view_peek(cli->client, workspace->name, &view) < 0 ? 0 : view_moment(view),
                         status.state,
                         status.wants_approval,
                         status_is_live(&status) ? 0 : status.active,
                         status.ports.count,
                         runs.count };
    buf_add(out, facts, sizeof facts);
}

int listing_make(struct cli *cli, struct buf *last, struct listing *out)
{
    const struct workspaces *workspaces = &out->workspaces;
    TRY(listing_workspaces(cli, &out->workspaces));
    AUTO(mem) size_t *comments = xcalloc(workspaces->count + 1, sizeof *comments);
    if (workspaces->count)
        TRY(comments_count_open(cli->client, workspaces->items, workspaces->count, comments));
    if (last) {
        AUTO(buf) struct buf now = { 0 };
        buf_add(&now, comments, (workspaces->count + 1) * sizeof *comments);
        VEC_EACH (workspace, workspaces)
            fingerprint(cli, workspace, &now);
        if (buf_equal(&now, last))
            return 0;
        buf_resize(last, 0);
        buf_add(last, now.data, now.len);
    }
    survey(cli, workspaces, comments, out);
    return 1;
}
