#include "cli/setup/project.h"

#include <limits.h>

#include "cli/setup/notices.h"
#include "cli/setup/services.h"
#include "sync/git/hooks.h"
#include "sync/model/outward.h"
#include "sync/model/scan_notes.h"
#include "util/follow.h"
#include "util/io.h"
#include "util/mounts.h"
#include "util/text.h"

/* In the store: absolute paths, oldest first, each followed by a NUL. */
#define PATHS_FILE "paths"

enum {
    PATHS_MAX = 32
};

/* The current directory as a shell's `cd` would name it. */
static bool find_logical(const struct cli *cli, struct buf *out)
{
    AUTO(strings) struct strings steps = { 0 };
    strings_add(&steps, getenv("PWD") ?: "");
    cli_values(cli, "directory", &steps);
    VEC_EACH (step, &steps)
        if (follow_path(&(struct follow_tree){ ARGV("") }, out, *step) < 0)
            return false;
    return out->len;
}

/* Whether a link makes this path lead into the working tree; then `real` is where. No link in a
 * workspace is followed. */
static bool leads_in(const struct repo *repo, const struct strings *workspaces, const char *path,
                     struct buf *real)
{
    return mount_resolve(workspaces, "/", path, real) == 0 && !path_within(path, repo->worktree) &&
           path_within(real->data, repo->worktree);
}

/* The shortest beginning of the logical path that does so, which the caller owns; or NULL. */
static char *find_path(const struct cli *cli)
{
    AUTO(buf) struct buf logical = { 0 };
    AUTO(strings) struct strings workspaces = { 0 };
    if (!find_logical(cli, &logical) || path_within(logical.data, cli->repo.worktree + 1) ||
        mount_list_workspaces(&workspaces) < 0)
        return NULL;
    for (size_t len = 0; len < logical.len;) {
        len += 1 + strcspn(logical.data + len + 1, "/");
        AUTO(mem) char *path = xformat("/%.*s", (int)len, logical.data);
        AUTO(buf) struct buf real = { 0 };
        if (leads_in(&cli->repo, &workspaces, path, &real))
            return TAKE(path);
    }
    return NULL;
}

/* `found` may be NULL. A list that cannot be read or written costs only what it would remember. */
static void recall_paths(const struct repo *repo, const char *found, struct strings *out)
{
    AUTO(mem) char *file = path_join(repo->store, PATHS_FILE);
    AUTO(buf) struct buf text = { 0 };
    if (io_read_file(AT_FDCWD, file, (size_t)PATHS_MAX * PATH_MAX, &text) == 0)
        strings_split(out, buf_text(&text), text.len, '\0');
    if (!found || strings_has(out, found))
        return;
    strings_add(out, found);
    buf_resize(&text, 0);
    for (size_t i = out->count - MIN(out->count, PATHS_MAX); i < out->count; i++)
        buf_add(&text, out->items[i], strlen(out->items[i]) + 1);
    io_replace_file(AT_FDCWD, file, text.data, text.len, 0600);
}

void project_note_path(const struct cli *cli)
{
    AUTO(mem) char *found = find_path(cli);
    AUTO(strings) struct strings all = { 0 };
    if (found)
        recall_paths(&cli->repo, found, &all);
}

void project_add_paths(const struct cli *cli, struct sandbox_layout *layout)
{
    AUTO(mem) char *found = find_path(cli);
    AUTO(strings) struct strings all = { 0 };
    recall_paths(&cli->repo, found, &all);
    VEC_EACH (path, &all) {
        AUTO(buf) struct buf real = { 0 };
        if (leads_in(&cli->repo, &layout->agents, *path, &real))
            layout_add_link(layout, *path, real.data);
    }
}

static bool is_linked(const struct sandbox_layout *layout, const char *path)
{
    VEC_EACH (place, &layout->places)
        if (place->kind == PLACE_LINK && path_within(path, place->path))
            return true;
    return false;
}

static bool is_shown(const struct sandbox_layout *layout, const struct outward_link *link)
{
    return layout_shares(layout, link->real) &&
           (layout_shares(layout, link->place) || is_linked(layout, link->place));
}

/* It is tried on a layout of its own, which has only the other's refusals. */
static bool could_be_shared(const struct sandbox_layout *layout, const char *path)
{
    AUTO(sandbox_layout) struct sandbox_layout trial = { 0 };
    trial.host_home = layout->host_home ? xstrdup(layout->host_home) : NULL;
    strings_add_all(&trial.forbidden, (const char *const *)layout->forbidden.items);
    strings_add_all(&trial.agents, (const char *const *)layout->agents.items);
    return layout_share(&trial, path) == 0;
}

static int advise_links(const struct cli *cli, const struct sandbox_layout *layout,
                        const struct workspace *workspace, struct view *scan)
{
    AUTO(buf) struct buf note = { 0 }, names = { 0 }, command = { 0 };
    TRY(view_probe_note(scan, NOTE_OUTWARD, &note));
    AUTO(outward_links) struct outward_links all = { 0 };
    outward_resolve(&note, cli->repo.worktree, &all);
    AUTO(vec) struct outward_links missing = { 0 };
    VEC_EACH (link, &all)
        if (!is_shown(layout, link) && could_be_shared(layout, link->place))
            VEC_PUSH(&missing, *link);
    if (!missing.count)
        return 0;
    outward_describe(&missing, &names, &command);
    AUTO(mem)
    char *text = xformat("the sandbox lacks what these links lead to: %s. To show it: %s",
                         names.data, command.data);
    notice_once(cli, workspace, text, text);
    return 0;
}

void project_advise(const struct cli *cli, const struct setup *setup,
                    const struct workspace *workspace)
{
    const char *hooks =
        notice_was_said(cli, workspace, "hooks") ? NULL : hooks_advice(&cli->repo, &setup->config);
    if (hooks)
        notice_once(cli, workspace, "hooks", hooks);
    /* No run fails for want of advice. */
    AUTO(view) struct view *view = NULL;
    AUTO(inherited_scan) struct inherited_scan inherited = { 0 };
    if (view_peek(cli->client, workspace->name, &view) < 0 ||
        inherited_scan_load(view, &inherited) < 0)
        return;
    advise_links(cli, &setup->layout, workspace, inherited.scan);
    services_advise(cli, workspace, inherited.scan, &setup->forwards);
}
