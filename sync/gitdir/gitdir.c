#include "sync/gitdir/gitdir.h"

#include <limits.h>

#include "sync/git/reftable.h"
#include "util/error.h"
#include "util/follow.h"
#include "util/text.h"

enum {
    REF_FILE_MAX = 2 * PATH_MAX,
    TABLES_MAX = 1000, /* git keeps their number logarithmic */
};

static int damaged(const char *dir, const char *name)
{
    return fail(EBADMSG, "%s/%s in the workspace is damaged; repair or remove it there", dir, name);
}

int gitdir_file(struct view *view, const char *dir, const char *name, size_t limit, struct buf *out)
{
    AUTO(mem) char *path = path_join(dir, name);
    struct attr attr;
    TRY(view_stat(view, path, &attr));
    if (!S_ISREG(attr.mode))
        return fail_bare(ENOENT);
    return attr.size > limit ? damaged(dir, name) : view_read(view, path, limit, out);
}

int gitdir_file_if_any(struct view *view, const char *dir, const char *name, struct buf *out)
{
    int r = gitdir_file(view, dir, name, GITDIR_FILE_MAX, out);
    return r == -ENOENT ? 0 : r;
}

int gitdir_list(struct view *view, const char *dir, const char *name, struct entries *out)
{
    AUTO(mem) char *path = path_join(dir, name);
    int r = view_list(view, path, out);
    return r == -ENOENT || r == -ENOTDIR ? 0 : r;
}

/* Where a relative path leads from `dir`, or NULL if that is outside the view. */
static char *resolve(const char *dir, const char *relative)
{
    AUTO(buf) struct buf path = { 0 };
    buf_puts(&path, dir);
    return follow_path(&(struct follow_tree){ 0 }, &path, relative) < 0 || !path.len
               ? NULL
               : buf_take(&path);
}

static int locate(const char *root, struct gitdir *dir)
{
    AUTO(buf) struct buf pointer = { 0 };
    int r = gitdir_file(dir->view, root, ".git", REF_FILE_MAX, &pointer);
    buf_chomp(&pointer);
    if (r == -ENOENT)
        dir->path = path_join(root, ".git");
    else if (r < 0)
        return r;
    else if (text_starts(buf_text(&pointer), "gitdir: "))
        dir->path = resolve(root, pointer.data + strlen("gitdir: "));
    return dir->path ? 0 : fail_bare(ENOENT);
}

static int find_common(struct gitdir *dir)
{
    AUTO(buf) struct buf common = { 0 };
    struct attr attr;
    TRY(view_stat(dir->view, dir->path, &attr));
    if (!S_ISDIR(attr.mode))
        return fail_bare(ENOENT);
    int r = gitdir_file(dir->view, dir->path, "commondir", REF_FILE_MAX, &common);
    if (r < 0 && r != -ENOENT)
        return r;
    buf_chomp(&common);
    dir->common = resolve(dir->path, buf_text(&common));
    return dir->common ? 0 : damaged(dir->path, "commondir");
}

static int read_ref_file(void *context, const char *name, struct buf *out)
{
    const struct gitdir *dir = context;
    return gitdir_file(dir->view, text_equal(name, "HEAD") ? dir->path : dir->common, name,
                       REF_FILE_MAX, out);
}

/* `names` gets those of the symbolic ones too. */
static int read_loose(struct gitdir *dir, struct map *names)
{
    AUTO(strings) struct strings folders = { 0 };
    strings_add(&folders, "refs");
    for (size_t i = 0; i < folders.count; i++) {
        AUTO(entries) struct entries entries = { 0 };
        TRY(gitdir_list(dir->view, dir->common, folders.items[i], &entries));
        if (folders.count + names->count + entries.count > GITDIR_REFS_MAX)
            return fail(EBADMSG, "%s has more than %d refs", dir->common, GITDIR_REFS_MAX);
        VEC_EACH (entry, &entries) {
            AUTO(mem) char *name = path_join(folders.items[i], entry->name);
            AUTO(buf) struct buf text = { 0 };
            struct oid id;
            const char *target;
            if (strlen(name) >= PATH_MAX)
                return damaged(dir->common, "refs");
            if (S_ISDIR(entry->attr.mode))
                strings_add(&folders, name);
            if (!S_ISREG(entry->attr.mode) || !ref_name_valid(name))
                continue;
            TRY(read_ref_file(dir, name, &text));
            if (!ref_parse(&text, &id, &target))
                return damaged(dir->common, name);
            map_put(names, name, NULL);
            if (!target)
                refs_add(&dir->refs, name, &id);
        }
    }
    return 0;
}

static int read_refs(struct gitdir *dir, struct buf *branch)
{
    AUTO(map) struct map loose = { 0 };
    AUTO(buf) struct buf text = { 0 };
    AUTO(refs) struct refs packed = { 0 };
    TRY(read_loose(dir, &loose));
    TRY(gitdir_file_if_any(dir->view, dir->common, "packed-refs", &text));
    if (!refs_parse_packed(&text, &packed))
        return damaged(dir->common, "packed-refs");
    VEC_EACH (ref, &packed)
        if (!map_has(&loose, ref->name))
            refs_add(&dir->refs, ref->name, &ref->id);
    int r = refs_resolve_head(read_ref_file, dir, &packed, branch, &dir->head);
    return r == -EBADMSG ? damaged(dir->path, "HEAD") : r;
}

/* Adds the tables in a git directory, if it has any. */
static int read_tables(struct view *view, const char *dir, struct reftable *out)
{
    AUTO(mem) char *folder = path_join(dir, "reftable");
    AUTO(buf) struct buf list = { 0 };
    AUTO(strings) struct strings names = { 0 };
    TRY(gitdir_file_if_any(view, folder, "tables.list", &list));
    strings_split(&names, list.data, list.len, '\n');
    VEC_EACH (name, &names) {
        AUTO(buf) struct buf table = { 0 };
        if (!strchr(*name, '/') && names.count <= TABLES_MAX)
            TRY(gitdir_file_if_any(view, folder, *name, &table));
        if (!reftable_add(out, &table, GITDIR_REFS_MAX))
            return damaged(dir, "reftable");
    }
    return 0;
}

/* A linked worktree's own tables have its HEAD. */
static int read_tabled_refs(struct gitdir *dir, struct buf *branch)
{
    AUTO(reftable) struct reftable tables = { 0 };
    TRY(read_tables(dir->view, dir->common, &tables));
    TRY(text_equal(dir->path, dir->common) ? 0 : read_tables(dir->view, dir->path, &tables));
    MAP_EACH (slot, &tables.refs) {
        struct oid id;
        if (ref_name_valid(slot->key) && oid_parse(slot->value, &id) && oid_set(&id))
            refs_add(&dir->refs, slot->key, &id);
    }
    int r = refs_resolve_head(reftable_read, &tables, &(struct refs){ 0 }, branch, &dir->head);
    return r < 0 ? damaged(dir->path, "reftable") : 0;
}

/* Takes refs/stash out of the refs. All but the newest stash exist only as lines of its log. */
static int read_stashes(struct gitdir *dir)
{
    struct ref *stash = (struct ref *)refs_find(&dir->refs, "refs/stash");
    if (!stash)
        return 0;
    struct oid newest = stash->id;
    free(stash->name);
    memmove(stash, stash + 1, (dir->refs.items + --dir->refs.count - stash) * sizeof *stash);
    AUTO(buf) struct buf log = { 0 };
    TRY(gitdir_file_if_any(dir->view, dir->common, "logs/refs/stash", &log));
    if (!refs_parse_log(&log, &dir->stashes))
        return damaged(dir->common, "logs/refs/stash");
    if (!dir->stashes.count || !oid_equal(&dir->stashes.items[dir->stashes.count - 1].id, &newest))
        refs_add(&dir->stashes, "", &newest);
    return 0;
}

static int read_worktrees(struct gitdir *dir)
{
    AUTO(entries) struct entries entries = { 0 };
    TRY(gitdir_list(dir->view, dir->path, "worktrees", &entries));
    VEC_EACH (entry, &entries) {
        AUTO(mem) char *own = xformat("%s/worktrees/%s", dir->path, entry->name);
        AUTO(reftable) struct reftable tables = { 0 };
        AUTO(buf) struct buf text = { 0 };
        struct oid id;
        TRY(read_tables(dir->view, own, &tables));
        if (reftable_read(&tables, "HEAD", &text) < 0)
            TRY(gitdir_file_if_any(dir->view, own, "HEAD", &text));
        if (oid_parse(buf_text(&text), &id) && oid_set(&id))
            refs_add(&dir->detached, entry->name, &id);
    }
    return 0;
}

bool gitdir_has(const struct gitdir *dir, const char *name)
{
    AUTO(mem) char *path = path_join(dir->path, name);
    struct attr attr;
    return view_stat(dir->view, path, &attr) == 0;
}

static int read_located(struct gitdir *out)
{
    AUTO(buf) struct buf branch = { 0 };
    TRY(find_common(out));
    out->reftable = gitdir_has(out, "reftable/tables.list");
    TRY(out->reftable ? read_tabled_refs(out, &branch) : read_refs(out, &branch));
    out->branch = branch.len ? buf_take(&branch) : NULL;
    refs_sort(&out->refs);
    TRY(read_stashes(out));
    AUTO(buf) struct buf merging = { 0 };
    TRY(gitdir_file_if_any(out->view, out->path, "MERGE_HEAD", &merging));
    oid_parse(buf_text(&merging), &out->merging);
    return read_worktrees(out);
}

int gitdir_read(struct view *view, const char *root, struct gitdir *out)
{
    *out = (struct gitdir){ .view = view };
    TRY(locate(root, out));
    return read_located(out);
}

int gitdir_read_at(struct view *view, const char *path, struct gitdir *out)
{
    *out = (struct gitdir){ view, xstrdup(path) };
    return read_located(out);
}

void gitdir_drop(struct gitdir *dir)
{
    free(dir->path);
    free(dir->common);
    free(dir->branch);
    refs_drop(&dir->refs);
    refs_drop(&dir->stashes);
    refs_drop(&dir->detached);
    *dir = (struct gitdir){ 0 };
}

int gitdir_check_writable(const struct gitdir *dir)
{
    if (!dir->reftable)
        return 0;
    return fail(EBADMSG,
                "%s in the workspace keeps its refs in a reftable; run 'git refs migrate "
                "--ref-format=files' there",
                dir->path);
}

int gitdir_index(const struct gitdir *dir, size_t id_len, struct dircache *out)
{
    AUTO(mem) char *path = path_join(dir->path, "index");
    AUTO(buf) struct buf bytes = { 0 };
    struct attr attr;
    TRY(gitdir_file_if_any(dir->view, "", path, &bytes));
    TRY(view_probe(dir->view, path, &attr));
    if (dircache_parse(&bytes, id_len, out) < 0 || out->split ||
        (S_ISREG(attr.mode) && !attr.size)) {
        bool split = out->split;
        dircache_drop(out);
        out->split = split;
        return split ? fail(EBADMSG,
                            "%s in the workspace is split; run 'git update-index --no-split-index' "
                            "there",
                            path)
                     : damaged(dir->path, "index");
    }
    out->written = attr.mtime;
    return 0;
}

const char *gitdir_busy(const struct gitdir *dir)
{
    static const struct {
        const char *file, *command;
    } signs[] = {
        { "rebase-merge", "rebase" }, { "rebase-apply", "rebase" },
        { "MERGE_HEAD", "merge" },    { "CHERRY_PICK_HEAD", "cherry-pick" },
        { "REVERT_HEAD", "revert" },  { "BISECT_LOG", "bisect" },
    };
    for (size_t i = 0; i < COUNT(signs); i++)
        if (gitdir_has(dir, signs[i].file))
            return signs[i].command;
    return NULL;
}

int gitdir_changed_roots(struct view *before, struct view *after, struct strings *out)
{
    AUTO(changes) struct changes changes = { 0 };
    AUTO(map) struct map seen = { 0 };
    TRY(view_changes(before, after, CHANGES_GIT, &changes));
    VEC_EACH (change, &changes) {
        const char *inside = path_inside_git(change->path);
        AUTO(mem)
        char *root =
            inside ? xmemdup(change->path, inside - change->path - (*inside != '\0')) : NULL;
        if (root && path_climb(root))
            map_put(&seen, root, NULL);
    }
    MAP_EACH (slot, &seen)
        strings_add(out, slot->key);
    strings_sort(out);
    return 0;
}
