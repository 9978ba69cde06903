/* Listing the host's directories, a level at a time and on several threads. */
#include "sync/scan/scan.h"
#include "util/parallel.h"

enum {
    RULES_MAX = 100 << 20, /* git passes over a larger file, as it does one that it cannot read */
    FOLDERS_PER_THREAD = 4,
};

struct listing {
    struct scan *scan;
    struct scan_folder *folder;
    int fd;
    struct strings names; /* sorted */
    struct entries old;
    VEC(struct scan_item) files; /* in the same order */
    bool has_untracked;
};

static void listing_drop(struct listing *listing)
{
    fd_drop(&listing->fd);
    strings_drop(&listing->names);
    entries_drop(&listing->old);
    VEC_FREE(&listing->files, file, free(file->path));
}

/* The elements of all three arrays of a listing start with their text. */
static int by_text(const void *key, const void *element)
{
    return strcmp(key, *(char *const *)element);
}

#define FIND(vec, text) \
    ((vec)->count ? bsearch(text, (vec)->items, (vec)->count, sizeof *(vec)->items, by_text) : NULL)

static const struct attr *old_attr(const struct listing *listing, const char *name)
{
    const struct entry *entry = FIND(&listing->old, name);
    return entry ? &entry->attr : NULL;
}

static int forget(const struct listing *listing, const char *name)
{
    if (!old_attr(listing, name))
        return 0;
    return volume_prune(listing->scan->tree, listing->folder->inode, name);
}

static void mind_attributes(struct scan_folder *folder, const struct buf *text)
{
    folder->filters |= memmem(buf_text(text), text->len, "filter", strlen("filter")) != NULL;
    folder->crypt |= memmem(buf_text(text), text->len, "git-crypt", strlen("git-crypt")) != NULL;
}

/* Decides which checkout owns what is in the folder. */
static int find_owner(struct listing *listing)
{
    struct scan *scan = listing->scan;
    struct scan_folder *folder = listing->folder;
    struct git_checkout *git = folder->parent ? NULL : scan->top;
    if (!git && FIND(&listing->names, ".git")) {
        pthread_mutex_lock(&scan->lock);
        git = map_get(&scan->cache->gits, folder->path);
        pthread_mutex_unlock(&scan->lock);
        folder->whole |= !git;
        if (!git)
            TRY(git_checkout_open_nested(scan->request->repo, folder->path, &git));
    }
    if (!git) {
        folder->whole |= old_attr(listing, ".git") != NULL;
        return forget(listing, ".git");
    }
    if (folder->parent) {
        const struct git_checkout *outer = folder->git;
        const struct dircache_entry *entry =
            dircache_find(&outer->index, path_under(folder->path, outer->prefix));
        git->submodule = entry && dircache_mode(entry) == GITLINK_MODE;
        git->ignored = folder->ignored_tree != NULL;
        LOCKED(&scan->lock);
        map_put(&scan->cache->gits, folder->path, git);
    }
    folder->git = git;
    folder->filters = folder->crypt = false;
    mind_attributes(folder, &git->attribute_text);
    TRY(git_checkout_load_index(git));
    if (scan->home.foreign)
        dircache_set_owner(&git->index, geteuid(), getegid());
    return 0;
}

/* If the file is not as it was, it may say something new of anything under the folder. */
static void read_rules(struct listing *listing, const char *name, struct buf *out)
{
    const struct attr *old = old_attr(listing, name);
    struct stat st;
    if (!FIND(&listing->names, name) || fstatat(listing->fd, name, &st, AT_SYMLINK_NOFOLLOW) < 0) {
        listing->folder->whole |= old != NULL;
        return;
    }
    struct attr attr;
    stamp_attr(&st, listing->scan->home, &attr);
    listing->folder->whole |= !old || !stamp_same(old, &attr);
    AUTO(fd)
    int fd = S_ISREG(st.st_mode) ? io_open(listing->fd, name, O_RDONLY | O_NONBLOCK, 0) : -1;
    if (fd < 0 || io_read_all(fd, RULES_MAX, out) < 0)
        buf_resize(out, 0);
}

static void load_rules(struct listing *listing)
{
    struct scan_folder *folder = listing->folder;
    AUTO(buf) struct buf attributes = { 0 };
    AUTO(buf) struct buf ignores = { 0 };
    read_rules(listing, ".gitattributes", &attributes);
    mind_attributes(folder, &attributes);
    if (folder->ignored_tree)
        return;
    read_rules(listing, ".gitignore", &ignores);
    bool is_top = !folder->parent || folder->parent->git != folder->git;
    folder->rules.outer = is_top ? &folder->git->excludes : &folder->parent->rules;
    folder->rules.fold_case = folder->git->excludes.fold_case;
    ignore_add_text(&folder->rules, folder->path, buf_text(&ignores), ignores.len);
}

/* The ignored tree that an entry of the folder lies in, or begins. NULL if no rule ignores it. */
static struct ignored_tree *find_ignored_tree(struct listing *listing, const char *path,
                                              bool is_dir)
{
    const struct scan_folder *folder = listing->folder;
    if (folder->ignored_tree)
        return folder->ignored_tree;
    if (!ignore_covers(&folder->rules, path, is_dir))
        return NULL;
    struct ignored_tree *ignored_tree = xcalloc(1, sizeof *ignored_tree);
    ignored_tree->path = xstrdup(path);
    LOCKED(&listing->scan->lock);
    VEC_PUSH(&listing->scan->ignored_trees, ignored_tree);
    return ignored_tree;
}

/* `path` is not the top. */
static bool is_at(const struct scan *scan, const char *absolute, const char *path)
{
    return text_equal(path_under(absolute, scan->top->repo.worktree) ?: "", path);
}

/* A git directory can lie in a working tree under any name. */
static bool is_git_dir(const struct listing *listing, const char *path)
{
    const struct scan *scan = listing->scan;
    return is_at(scan, scan->top->repo.common_dir, path) ||
           is_at(scan, listing->folder->git->repo.common_dir, path);
}

static void add_item(struct scan *scan, struct scan_item *item)
{
    LOCKED(&scan->lock);
    VEC_PUSH(&scan->items, item);
}

/* By a name of its own, since git passes over some that a file can have. */
static void note_untracked(struct listing *listing)
{
    struct scan *scan = listing->scan;
    const struct scan_folder *folder = listing->folder;
    bool is_known = listing->has_untracked;
    listing->has_untracked = true;
    if (is_known || folder->git != scan->top ||
        (folder->parent && !dircache_find_under(&scan->top->index, folder->path)))
        return;
    LOCKED(&scan->lock);
    strings_adopt(&scan->untracked, path_join(folder->path, FSMONITOR_ANY_NAME));
}

static int visit_dir(struct listing *listing, const char *name, struct scan_item *dir)
{
    struct scan *scan = listing->scan;
    struct scan_folder *parent = listing->folder;
    if (is_git_dir(listing, dir->path))
        return forget(listing, name);
    dir->match = secret_rules_match(scan->secrets.rules, dir->path, SECRET_DIRECTORY);
    if (dir->match.action == SECRET_HIDE || idmap_find(&scan->cache->aliases, dir->attr.number)) {
        add_item(scan, xmemdup(dir, sizeof *dir));
        dir->path = NULL;
        return forget(listing, name);
    }
    const char *inner = path_under(dir->path, parent->git->prefix);
    const struct dircache_entry *entry = dircache_find(&parent->git->index, inner);
    bool submodule = entry && dircache_mode(entry) == GITLINK_MODE && !parent->git->ignored;
    struct ignored_tree *ignored_tree =
        submodule ? NULL : find_ignored_tree(listing, dir->path, true);
    if (ignored_tree && (parent->git->ignored || !dircache_find_under(&parent->git->index, inner)))
        dir->attr.marks = MARK_IGNORED;
    if (!ignored_tree && !submodule && !dircache_find_under(&parent->git->index, inner))
        note_untracked(listing);

    const struct attr *old = old_attr(listing, name);
    bool known = old && S_ISDIR(old->mode) && old->number == dir->attr.number &&
                 old->marks == dir->attr.marks;
    if (known && stamp_same(old, &dir->attr))
        dir->attr.inode = old->inode;
    else
        TRY(volume_import(scan->tree, parent->inode, name, &dir->attr, NULL));

    bool whole = parent->whole || !known || map_has(&scan->touched.whole, dir->path);
    LOCKED(&scan->lock);
    if (whole || map_has(&scan->touched.listed, dir->path)) {
        struct scan_folder folder = { .path = TAKE(dir->path),
                                      .parent = parent,
                                      .git = parent->git,
                                      .inode = dir->attr.inode,
                                      .ignored_tree = ignored_tree,
                                      .ignored = dir->attr.marks & MARK_IGNORED,
                                      .whole = whole,
                                      .filters = parent->filters,
                                      .crypt = parent->crypt };
        VEC_PUSH(&scan->folders, xmemdup(&folder, sizeof folder));
    } else {
        strings_adopt(&scan->passed, TAKE(dir->path));
    }
    return 0;
}

/* Whether git would call the file unchanged without reading it, and be right. */
static bool matches_index(const struct scan_item *file)
{
    uint32_t mode = dircache_mode(file->entry);
    return !(file->entry->flags & (DIRCACHE_STAGE | DIRCACHE_INTENT_TO_ADD)) && !file->racy &&
           !((mode ^ file->attr.mode) & S_IFMT) &&
           dircache_matches(&file->folder->git->index, file->entry, &file->attr);
}

/* Whether an earlier scan read the file and found it to be this entry's blob. */
static bool was_hashed(const struct scan *scan, const struct scan_item *file,
                       const struct attr *old)
{
    AUTO(buf) struct buf bytes = { 0 };
    struct origin origin;
    return S_ISREG(old->mode) && !(file->entry->flags & DIRCACHE_STAGE) &&
           volume_origin(scan->tree, old->inode, &bytes) == 0 &&
           origin_decode(&bytes, &origin) == 0 && origin.kind == ORIGIN_CLEAN &&
           origin.id_len == file->folder->git->id_len &&
           memcmp(origin.id, dircache_id(file->entry), origin.id_len) == 0;
}

static int compare_file(struct listing *listing, const char *name, struct scan_item *file)
{
    struct scan *scan = listing->scan;
    const struct git_checkout *git = listing->folder->git;
    file->entry = dircache_find(&git->index, path_under(file->path, git->prefix));
    file->racy = scan->racy.count && map_has(&scan->racy, file->path);
    file->match = secret_rules_match(scan->secrets.rules, file->path, item_facts(file));
    bool clean = file->entry && matches_index(file);
    if (file->entry) {
        file->entry->verified =
            clean && (S_ISLNK(file->attr.mode) ||
                      !((dircache_mode(file->entry) ^ file->attr.mode) & S_IXUSR));
    }
    if (file->entry && !git->ignored) {
        file->attr.marks = MARK_TRACKED | (file->entry->verified ? 0 : MARK_DIRTY);
    } else {
        file->ignored_tree = find_ignored_tree(listing, file->path, false);
        file->attr.marks = file->ignored_tree ? MARK_IGNORED : 0;
        /* git must learn of these rules, even if they ignore themselves. */
        if (!file->ignored_tree || text_equal(name, ".gitignore"))
            note_untracked(listing);
    }
    const struct attr *old = old_attr(listing, name);
    file->same = old && stamp_same(old, &file->attr) && !file->racy &&
                 !((old->marks ^ file->attr.marks) & (MARK_TRACKED | MARK_IGNORED | MARK_MASKED)) &&
                 (!scan->afresh ||
                  (file->entry && file->match.action == SECRET_PASS && !scan->searches_anew));
    if (!file->same)
        return 0;
    if (file->attr.marks & MARK_DIRTY && !((dircache_mode(file->entry) ^ old->mode) & S_IXUSR) &&
        was_hashed(scan, file, old))
        file->attr.marks &= ~MARK_DIRTY;
    file->attr.marks |= old->marks & (MARK_SCRUBBED | MARK_BORROWED);
    file->attr.inode = old->inode;
    return file->attr.marks == old->marks ? 0 : volume_restamp(scan->tree, &file->attr);
}

/* Touching a workspace's mount could leave this daemon waiting for itself. */
static bool is_workspace(const struct scan *scan, const char *path)
{
    VEC_EACH (mount, &scan->mounts)
        if (mount->worktree && is_at(scan, mount->path, path))
            return true;
    return false;
}

static void scan_item_drop(struct scan_item *item)
{
    free(item->path);
}

static int visit(struct listing *listing, const char *name)
{
    struct scan *scan = listing->scan;
    AUTO(scan_item)
    struct scan_item item = { path_join(listing->folder->path, name), listing->folder };
    struct stat st;
    if (scan->cache->mounts && is_workspace(scan, item.path))
        return forget(listing, name);
    if (fstatat(listing->fd, name, &st, AT_SYMLINK_NOFOLLOW) < 0)
        return errno == ENOENT ? forget(listing, name)
               : errno == EACCES && listing->folder->ignored
                   ? scan_pass_over(scan, listing->folder, item.path)
                   : scan_unreadable(scan, item.path, errno);
    stamp_attr(&st, scan->home, &item.attr);
    if (S_ISDIR(st.st_mode))
        return visit_dir(listing, name, &item);
    /* A socket would be a dead one, and stand in the way of the next server. */
    if (!S_ISREG(st.st_mode) && !S_ISLNK(st.st_mode) && !S_ISFIFO(st.st_mode))
        return forget(listing, name);
    TRY(compare_file(listing, name, &item));
    item.attr.filled = MIN(item.attr.size, (uint64_t)st.st_blocks * 512);
    if (item.ignored_tree && (scan->full || !item.same))
        item.ignored_tree->bytes += item.attr.filled;
    VEC_PUSH(&listing->files, item);
    item.path = NULL;
    return 0;
}

/* The database of which this is SQLite's write-ahead log or rollback journal, or NULL. */
static struct scan_item *database_of(const struct listing *listing, const struct scan_item *log)
{
    const char *dash = strrchr(log->path, '-');
    if (!dash || (!text_equal(dash, "-wal") && !text_equal(dash, "-journal")))
        return NULL;
    AUTO(mem) char *path = xmemdup(log->path, dash - log->path);
    struct scan_item *database = FIND(&listing->files, path);
    return database && S_ISREG(database->attr.mode) && S_ISREG(log->attr.mode) ? database : NULL;
}

static bool needs_more(const struct scan *scan, const struct scan_item *file)
{
    return !file->same || file->folder->crypt || !S_ISREG(file->attr.mode) ||
           file->attr.links > 1 || file->attr.marks & (MARK_SCRUBBED | MARK_BORROWED) ||
           (file->match.rule && !file->match.sniff) ||
           (scan->cache->aliases.count && idmap_find(&scan->cache->aliases, file->attr.number));
}

/* Hands the files that need more to the later stages. */
static void keep_files(struct listing *listing)
{
    struct scan *scan = listing->scan;
    AUTO(mem) struct scan_item **kept = xcalloc(listing->files.count + 1, sizeof *kept);
    /* Backwards, since a log sorts behind its database. */
    for (size_t i = listing->files.count; i-- > 0;) {
        struct scan_item *file = &listing->files.items[i], *database = database_of(listing, file);
        file->is_log = database && !database->log && !file->log && !(database->same && file->same);
        if (file->is_log)
            database->same = file->same = false;
        if (needs_more(scan, file))
            kept[i] = xmemdup(file, sizeof *file);
        if (file->is_log)
            database->log = kept[i];
    }
    LOCKED(&scan->lock);
    scan->entries += listing->names.count;
    for (size_t i = 0; i < listing->files.count; i++) {
        if (kept[i]) {
            VEC_PUSH(&scan->items, kept[i]);
            listing->files.items[i].path = NULL;
        }
    }
}

struct level {
    struct scan *scan;
    struct scan_folder **folders;
    size_t before; /* entries in the levels above */
};

static int list_folder(void *context, size_t index)
{
    const struct level *level = context;
    struct scan *scan = level->scan;
    struct scan_folder *folder = level->folders[index];
    AUTO(listing) struct listing listing = { scan, folder };
    int r = listing.fd = io_open(scan->root, folder->path, O_RDONLY | O_DIRECTORY, 0);
    if (r >= 0 && scan->cache->watch)
        watch_add(scan->cache->watch, listing.fd, folder->path);
    if (r >= 0)
        r = io_list(listing.fd, ".", &listing.names);
    if (folder->parent && (r == -ENOENT || r == -ENOTDIR || r == -ELOOP))
        return volume_prune(scan->tree, folder->parent->inode, path_name(folder->path));
    if (r == -EACCES && folder->ignored)
        return scan_pass_over(scan, folder->parent, folder->path);
    if (r < 0)
        return scan_unreadable(scan, folder->path, r);
    strings_sort(&listing.names);
    TRY(volume_entries(scan->tree, folder->inode, &listing.old));
    TRY(find_owner(&listing));
    load_rules(&listing);
    VEC_EACH (entry, &listing.old)
        if (!text_equal(entry->name, ".git") && !FIND(&listing.names, entry->name))
            TRY(volume_prune(scan->tree, folder->inode, entry->name));
    VEC_EACH (name, &listing.names)
        if (!text_equal(*name, ".git"))
            TRY(visit(&listing, *name));
    keep_files(&listing);
    scan_progress(scan, "Scanning: %zu files", level->before);
    return 0;
}

static int start_at_root(struct scan *scan)
{
    struct stat st;
    struct attr attr, old;
    if (fstat(scan->root, &st) < 0)
        return scan_unreadable(scan, "", errno);
    stamp_attr(&st, scan->home, &attr);
    attr.inode = ROOT_INODE;
    TRY(volume_stat(scan->tree, ROOT_INODE, &old));
    if (!stamp_same(&old, &attr))
        TRY(volume_restamp(scan->tree, &attr));
    struct scan_folder root = { .path = xstrdup(""), .inode = ROOT_INODE, .whole = scan->full };
    VEC_PUSH(&scan->folders, xmemdup(&root, sizeof root));
    return 0;
}

int scan_walk(struct scan *scan)
{
    TRY(start_at_root(scan));
    for (size_t done = 0; done < scan->folders.count;) {
        size_t count = scan->folders.count - done;
        /* A copy, since the list grows meanwhile. */
        AUTO(mem)
        struct scan_folder **folders = xmemdup(scan->folders.items + done, count * sizeof *folders);
        TRY(parallel_each(count, FOLDERS_PER_THREAD, list_folder,
                          &(struct level){ scan, folders, scan->entries }));
        done += count;
    }
    return 0;
}

void scan_walk_drop(struct scan *scan)
{
    VEC_EACH (folder, &scan->folders) {
        free((*folder)->path);
        ignore_drop(&(*folder)->rules);
        free(*folder);
    }
    VEC_EACH (item, &scan->items) {
        scan_item_drop(*item);
        free(*item);
    }
    VEC_EACH (ignored_tree, &scan->ignored_trees) {
        free((*ignored_tree)->path);
        free(*ignored_tree);
    }
    scan->folders.count = scan->items.count = scan->ignored_trees.count = scan->entries = 0;
    strings_drop(&scan->passed);
    strings_drop(&scan->untracked);
}
