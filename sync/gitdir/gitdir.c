#include "sync/gitdir/gitdir.h"

#include <limits.h>

#include "util/error.h"
#include "util/text.h"

enum {
    REF_FILE_MAX = 2 * PATH_MAX,
    SYMREF_DEPTH_MAX = 5, /* git's own */
};

void refs_add(struct refs *list, const char *name, const struct oid *id)
{
    VEC_PUSH(list, (struct ref){ xstrdup(name), *id });
}

static int compare_refs(const void *a, const void *b)
{
    return strcmp(((const struct ref *)a)->name, ((const struct ref *)b)->name);
}

const struct ref *refs_find(const struct refs *list, const char *name)
{
    struct ref key = { .name = (char *)name };
    return list->count ? bsearch(&key, list->items, list->count, sizeof key, compare_refs) : NULL;
}

void refs_drop(struct refs *list)
{
    VEC_EACH (ref, list)
        free(ref->name);
    free(list->items);
    *list = (struct refs){ 0 };
}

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
        return -ENOENT;
    return attr.size > limit ? damaged(dir, name) : view_read(view, path, limit, out);
}

/* The same for a file that need not be there. */
static int read_lines(struct view *view, const char *dir, const char *name, struct strings *out)
{
    AUTO(buf) struct buf text = { 0 };
    int r = gitdir_file(view, dir, name, GITDIR_FILE_MAX, &text);
    strings_split(out, buf_text(&text), text.len, '\n');
    return r == -ENOENT ? 0 : r;
}

int gitdir_list(struct view *view, const char *dir, const char *name, struct entries *out)
{
    AUTO(mem) char *path = path_join(dir, name);
    struct attr attr;
    int r = view_stat(view, path, &attr);
    if (r == -ENOENT || (r == 0 && !S_ISDIR(attr.mode)))
        return 0;
    return r < 0 ? r : view_list(view, path, out);
}

/* Where a relative path leads from `dir`, or NULL if that is outside the view. */
static char *resolve(const char *dir, const char *relative)
{
    AUTO(strings) struct strings parts = { 0 };
    AUTO(buf) struct buf path = { 0 };
    strings_split(&parts, relative, strlen(relative), '/');
    buf_puts(&path, dir);
    VEC_EACH (part, &parts) {
        if (text_equal(*part, "..")) {
            if (!path.len)
                return NULL;
            const char *slash = strrchr(path.data, '/');
            buf_resize(&path, slash ? slash - path.data : 0);
        } else if (**part && !text_equal(*part, ".")) {
            buf_printf(&path, "%s%s", path.len ? "/" : "", *part);
        }
    }
    return *relative == '/' || !path.len ? NULL : buf_take(&path);
}

static int locate(const char *root, struct gitdir *dir)
{
    AUTO(buf) struct buf pointer = { 0 };
    AUTO(buf) struct buf common = { 0 };
    int r = gitdir_file(dir->view, root, ".git", REF_FILE_MAX, &pointer);
    buf_chomp(&pointer);
    if (r == -ENOENT)
        dir->path = path_join(root, ".git");
    else if (r < 0)
        return r;
    else if (text_starts(buf_text(&pointer), "gitdir: "))
        dir->path = resolve(root, pointer.data + strlen("gitdir: "));
    struct attr attr;
    if (!dir->path)
        return -ENOENT;
    TRY(view_stat(dir->view, dir->path, &attr));
    if (!S_ISDIR(attr.mode))
        return -ENOENT;
    r = gitdir_file(dir->view, dir->path, "commondir", REF_FILE_MAX, &common);
    if (r < 0 && r != -ENOENT)
        return r;
    buf_chomp(&common);
    dir->common = resolve(dir->path, buf_text(&common));
    return dir->common ? 0 : damaged(dir->path, "commondir");
}

/* Loose refs by name, as the text of their files. */
struct loose {
    struct map texts;
};

static void loose_drop(struct loose *loose)
{
    MAP_EACH (slot, &loose->texts)
        free(slot->value);
    map_drop(&loose->texts);
}

static int read_loose(const struct gitdir *dir, struct loose *out)
{
    AUTO(strings) struct strings folders = { 0 };
    strings_add(&folders, "refs");
    for (size_t i = 0; i < folders.count; i++) {
        AUTO(entries) struct entries entries = { 0 };
        TRY(gitdir_list(dir->view, dir->common, folders.items[i], &entries));
        if (folders.count + out->texts.count + entries.count > GITDIR_REFS_MAX)
            return fail(EBADMSG, "%s has more than %d refs", dir->common, GITDIR_REFS_MAX);
        VEC_EACH (entry, &entries) {
            AUTO(mem) char *name = path_join(folders.items[i], entry->name);
            AUTO(buf) struct buf text = { 0 };
            if (strlen(name) >= PATH_MAX)
                return damaged(dir->common, "refs");
            if (S_ISDIR(entry->attr.mode))
                strings_add(&folders, name);
            if (!S_ISREG(entry->attr.mode) || !ref_name_valid(name))
                continue;
            TRY(gitdir_file(dir->view, dir->common, name, REF_FILE_MAX, &text));
            buf_chomp(&text);
            map_put(&out->texts, name, buf_take(&text));
        }
    }
    return 0;
}

static int read_refs(struct gitdir *dir, const struct loose *loose, struct oid *stash)
{
    AUTO(strings) struct strings lines = { 0 };
    TRY(read_lines(dir->view, dir->common, "packed-refs", &lines));
    struct oid id;
    VEC_EACH (line, &lines) {
        if (**line == '#' || **line == '^')
            continue;
        size_t len = oid_parse(*line, &id);
        if (!oid_set(&id) || (*line)[len] != ' ')
            return damaged(dir->common, "packed-refs");
        const char *name = *line + len + 1;
        if (text_equal(name, "refs/stash"))
            *stash = id;
        else if (ref_name_valid(name) && !map_has(&loose->texts, name))
            refs_add(&dir->refs, name, &id);
    }
    MAP_EACH (slot, &loose->texts) {
        if (text_starts(slot->value, "ref:"))
            continue;
        if (!oid_parse(slot->value, &id) || !oid_set(&id))
            return damaged(dir->common, slot->key);
        if (text_equal(slot->key, "refs/stash"))
            *stash = id;
        else
            refs_add(&dir->refs, slot->key, &id);
    }
    VEC_SORT(&dir->refs, compare_refs);
    return 0;
}

static int read_head(struct gitdir *dir, const struct loose *loose)
{
    AUTO(buf) struct buf file = { 0 };
    int r = gitdir_file(dir->view, dir->path, "HEAD", REF_FILE_MAX, &file);
    if (r < 0 && r != -ENOENT)
        return r;
    buf_chomp(&file);
    const char *text = buf_text(&file);
    if (oid_parse(text, &dir->head) && oid_set(&dir->head))
        return 0;
    for (int depth = 0; depth < SYMREF_DEPTH_MAX && text_starts(text, "ref: "); depth++) {
        const char *name = text + strlen("ref: ");
        if (!ref_name_valid(name))
            break;
        text = map_get(&loose->texts, name);
        if (text && text_starts(text, "ref:"))
            continue;
        const struct ref *ref = refs_find(&dir->refs, name);
        dir->branch = xstrdup(name);
        dir->head = ref ? ref->id : (struct oid){ 0 };
        return 0;
    }
    return damaged(dir->path, "HEAD");
}

/* All but the newest stash exist only as lines of a log: "OLD NEW WHO WHEN\tMESSAGE". */
static int read_stashes(struct gitdir *dir, const struct oid *newest)
{
    if (!oid_set(newest))
        return 0;
    AUTO(strings) struct strings lines = { 0 };
    TRY(read_lines(dir->view, dir->common, "logs/refs/stash", &lines));
    struct oid last = { 0 };
    VEC_EACH (line, &lines) {
        size_t len = oid_parse(*line, &last);
        if (!len || (*line)[len] != ' ' || !oid_parse(*line + len + 1, &last) || !oid_set(&last))
            return damaged(dir->common, "logs/refs/stash");
        const char *tab = strchr(*line, '\t');
        refs_add(&dir->stashes, tab ? tab + 1 : "", &last);
    }
    if (!oid_equal(&last, newest))
        refs_add(&dir->stashes, "", newest);
    return 0;
}

static int read_worktrees(struct gitdir *dir)
{
    AUTO(entries) struct entries entries = { 0 };
    TRY(gitdir_list(dir->view, dir->path, "worktrees", &entries));
    VEC_EACH (entry, &entries) {
        AUTO(mem) char *name = xformat("worktrees/%s/HEAD", entry->name);
        AUTO(strings) struct strings lines = { 0 };
        struct oid id;
        TRY(read_lines(dir->view, dir->path, name, &lines));
        if (lines.count && oid_parse(lines.items[0], &id) && oid_set(&id))
            refs_add(&dir->detached, entry->name, &id);
    }
    return 0;
}

static bool has(const struct gitdir *dir, const char *name)
{
    AUTO(mem) char *path = path_join(dir->path, name);
    struct attr attr;
    return view_stat(dir->view, path, &attr) == 0;
}

int gitdir_read(struct view *view, const char *root, struct gitdir *out)
{
    *out = (struct gitdir){ .view = view };
    AUTO(loose) struct loose loose = { 0 };
    struct oid stash = { 0 };
    TRY(locate(root, out));
    if (has(out, "reftable/tables.list"))
        return fail(EBADMSG,
                    "%s in the workspace keeps its refs in a reftable; run 'git refs migrate "
                    "--ref-format=files' there",
                    out->path);
    TRY(read_loose(out, &loose));
    TRY(read_refs(out, &loose, &stash));
    TRY(read_head(out, &loose));
    TRY(read_stashes(out, &stash));
    return read_worktrees(out);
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
        if (has(dir, signs[i].file))
            return signs[i].command;
    return NULL;
}

int gitdir_changed_roots(struct view *before, struct view *after, struct strings *out)
{
    AUTO(changes) struct changes changes = { 0 };
    AUTO(map) struct map seen = { 0 };
    TRY(view_changes(before, after, CHANGES_GIT, &changes));
    VEC_EACH (change, &changes) {
        AUTO(mem) char *padded = xformat("/%s/", change->path);
        const char *git = strstr(padded, "/.git/");
        if (git)
            map_insert(&seen, change->path, git == padded ? 0 : git - padded - 1);
    }
    MAP_EACH (slot, &seen)
        strings_add(out, slot->key);
    strings_sort(out);
    return 0;
}
