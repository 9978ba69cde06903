/* What a person should know of a new workspace. */
#include "sync/git/hooks.h"
#include "sync/model/outward.h"
#include "sync/model/pnpm.h"
#include "sync/scan/scan.h"
#include "util/wire.h"

enum {
    /* Such a path comes early in the files that have one. */
    POINTER_SEARCH = 64 << 10,
    NAMES_SHOWN = 3,
    /* Bytes of pack indexes: some 600,000 objects, which take seconds to go through. */
    LONG_HISTORY = 16 << 20,
};

/* Whether it is of a kind through which a tool would go on to use the working tree's own files. */
static bool may_point(const struct scan_item *item)
{
    const char *name = path_name(item->path);
    if (S_ISLNK(item->attr.mode))
        return true;
    if (item->entry || !S_ISREG(item->attr.mode))
        return false;
    const char *dir = path_name(item->folder->path);
    return text_ends(name, ".pth") || text_ends(name, ".egg-link") ||
           text_starts(name, "__editable__") || text_equal(name, "CMakeCache.txt") ||
           (item->attr.mode & S_IXUSR && (text_equal(dir, "bin") || text_equal(dir, ".bin")));
}

static bool points(const struct scan *scan, const char *path)
{
    const char *worktree = scan->top->repo.worktree;
    struct attr attr;
    if (volume_resolve(scan->tree, path, &attr) < 0 || attr.marks & MARK_BORROWED)
        return false;
    size_t most = MIN(attr.size, POINTER_SEARCH);
    AUTO(mem) char *text = xcalloc(most + 1, 1);
    if (volume_read(scan->tree, attr.inode, 0, text, most) <= 0)
        return false;
    /* The search ends at the first NUL, which leaves programs out. */
    for (const char *at = text; (at = strstr(at, worktree)); at++)
        if (strchr("/\r\n'\" ", at[strlen(worktree)]))
            return true;
    return false;
}

void scan_pointers(struct scan *scan)
{
    VEC_EACH (path, &scan->last_state.pointers)
        if (points(scan, *path))
            strings_add(&scan->state.pointers, *path);
    VEC_EACH (item, &scan->items)
        if (!(*item)->same && may_point(*item) && points(scan, (*item)->path))
            strings_add(&scan->state.pointers, (*item)->path);
}

static bool is_rebasing(const struct repo *repo)
{
    AUTO(mem) char *merge = path_join(repo->git_dir, "rebase-merge");
    AUTO(mem) char *apply = path_join(repo->git_dir, "rebase-apply");
    return access(merge, F_OK) == 0 || access(apply, F_OK) == 0;
}

static bool has_long_history(const struct scan *scan)
{
    if (scan->last || config_get(&scan->top->config, "wsfs.history"))
        return false;
    AUTO(mem) char *dir = path_join(scan->top->repo.common_dir, "objects/pack");
    AUTO(strings) struct strings names = { 0 };
    off_t bytes = 0;
    io_list(AT_FDCWD, dir, &names); /* there may be no packs */
    VEC_EACH (name, &names) {
        AUTO(mem) char *path = path_join(dir, *name);
        struct stat st;
        if (text_ends(path, ".idx") && stat(path, &st) == 0)
            bytes += st.st_size;
    }
    return bytes > LONG_HISTORY;
}

/* True once for each change of the facts. */
static bool is_news(const struct scan *scan, const char *subject, const struct buf *facts)
{
    AUTO(mem) char *name = xformat("%s/%08x", subject, scan->host);
    AUTO(buf) struct buf said = { 0 };
    struct volume *catalog = store_catalog(scan->store);
    return !(volume_note(catalog, name, &said) == 0 && buf_equal(&said, facts)) &&
           put_note(catalog, name, facts) == 0;
}

static void advise_unsearched(const struct scan *scan, const struct scan_state *state)
{
    AUTO(mem) char *some = text_name_some(&state->unsearched, NAMES_SHOWN);
    AUTO(buf) struct buf list = { 0 };
    wire_put_strings(&list, &state->unsearched);
    if (!*some || !is_news(scan, "unsearched", &list))
        return;
    scan_notice(scan,
                "not searched for tokens, since they are past wsfs.scanLimit (%s) or over %s each: "
                "text files in %s. 'wsfs secrets --all' searches them",
                text_size(state->scan_limit).text, text_size(SECRET_TEXT_LIMIT).text, some);
}

/* A relative link leads nowhere from a mount. An absolute one works there, and most are a
 * toolchain's, which a sandbox has too. */
static bool leads_beside(const struct outward_link *link, const char *worktree)
{
    AUTO(mem) char *parent = path_parent(worktree);
    const char *rest = *parent ? path_under(link->real, parent) : NULL;
    return link->relative || (rest && *rest != '.');
}

static void advise_links(const struct scan *scan, struct volume *tree)
{
    const char *worktree = scan->top->repo.worktree;
    AUTO(buf) struct buf note = { 0 }, names = { 0 }, command = { 0 };
    if (volume_note(tree, NOTE_OUTWARD, &note) < 0 || !outward_any(&note) ||
        !is_news(scan, "outward", &note))
        return;
    AUTO(outward_links) struct outward_links all = { 0 };
    AUTO(vec) struct outward_links beside = { 0 };
    outward_resolve(&note, worktree, &all);
    VEC_EACH (link, &all)
        if (leads_beside(link, worktree))
            VEC_PUSH(&beside, *link);
    if (!beside.count)
        return;
    outward_describe(&beside, &names, &command);
    scan_notice(scan,
                "links lead out of the repository, and from a mount a relative one leads nowhere: "
                "%s. They work under 'wsfs run' after: %s",
                names.data, command.data);
}

/* Appends the store from which pnpm has installed the project in `dir`, as its option names it. */
static bool find_pnpm_store(struct volume *tree, const char *dir, struct buf *out)
{
    AUTO(mem) char *path = path_join(dir, PNPM_NOTES);
    struct attr attr;
    if (volume_resolve(tree, path, &attr) < 0 || !S_ISREG(attr.mode) ||
        attr.size > SECRET_TEXT_LIMIT)
        return false;
    AUTO(mem) char *text = xcalloc(attr.size + 1, 1);
    if (volume_read(tree, attr.inode, 0, text, attr.size) <= 0)
        return false;
    AUTO(mem) char *versioned = pnpm_noted_store(text);
    AUTO(mem) char *parent = path_parent(versioned ?: ""), *store = text_safe(parent);
    if (*store)
        text_shell_quote(out, store);
    return out->len;
}

/* pnpm wants its store on the project's filesystem, and refuses dependencies from another store. */
static void advise_pnpm(const struct scan *scan, struct volume *tree)
{
    AUTO(buf) struct buf store = { 0 };
    AUTO(entries) struct entries top = { 0 };
    if (volume_entries(tree, ROOT_INODE, &top) < 0)
        return;
    bool found = find_pnpm_store(tree, "", &store);
    VEC_EACH (entry, &top)
        found = found || (S_ISDIR(entry->attr.mode) && find_pnpm_store(tree, entry->name, &store));
    if (found)
        scan_notice(scan,
                    "in a mount, pnpm needs --store-dir %s; under 'wsfs run' it needs nothing",
                    store.data);
}

void scan_advise(const struct scan *scan, struct volume *tree, const struct scan_report *report,
                 const struct scan_state *state)
{
    AUTO(buf) struct buf summary = { 0 };
    AUTO(mem) char *borrowed = text_name_some(&state->borrowed, NAMES_SHOWN);
    AUTO(mem) char *pointers = text_name_some(&state->pointers, NAMES_SHOWN);
    AUTO(mem) char *unsteady = text_name_some(&scan->unsteady, NAMES_SHOWN);
    AUTO(mem) char *forbidden = text_name_some(&scan->forbidden, NAMES_SHOWN);
    scan_report_summary(report, &summary);
    if (state->readable.count)
        buf_printf(&summary, "%slikely secrets are still readable in %zu file%s",
                   summary.len ? "; " : "", state->readable.count, plural(state->readable.count));
    if (summary.len)
        scan_notice(scan, "%s; see 'wsfs secrets'", summary.data);
    advise_unsearched(scan, state);
    advise_links(scan, tree);
    advise_pnpm(scan, tree);
    const char *hooks = hooks_advice(&scan->top->repo, &scan->top->config);
    if (hooks)
        scan_notice(scan, "%s", hooks);
    if (*borrowed)
        scan_notice(scan,
                    "borrowed, not copied, since ignored files exceed %s (%s): %s. "
                    "One that changes in the repository becomes unreadable in the workspace",
                    scan->is_short_of_room ? "what the disk can spare of wsfs.captureLimit"
                                           : "wsfs.captureLimit",
                    text_size(scan->capture_limit).text, borrowed);
    if (*pointers)
        scan_notice(
            scan,
            "warning: absolute paths lead back into the repository from %s. Tools would use "
            "its files, not the workspace's: use 'wsfs run', or make them anew there",
            pointers);
    if (*forbidden)
        scan_notice(scan, "left out, since they are ignored and you may not read them: %s",
                    forbidden);
    if (*unsteady)
        scan_notice(scan,
                    "warning: still being written to, so the copy may be of no one moment: %s",
                    unsteady);
    if (has_long_history(scan))
        scan_notice(scan,
                    "the files are ready, but git in the workspace waits until this long history "
                    "has been checked for secrets, once; wsfs.history bounds it");
    if (!scan->request->rev && is_rebasing(scan->request->repo))
        scan_notice(scan,
                    "a rebase is under way in the repository; the workspace has its files and "
                    "index, but not its remaining steps");
}
