#include "sync/exchange/unsaved.h"

#include "sync/gitdir/repo_pair.h"
#include "util/error.h"
#include "util/text.h"

struct search {
    const struct repo *repo;
    struct view *now;
    const char *root;
    struct repo_pair pair;
    struct dircache index, inherited_index;
    struct strings *out;
};

static void search_drop(struct search *search)
{
    repo_pair_drop(&search->pair);
    dircache_drop(&search->index);
    dircache_drop(&search->inherited_index);
}

/* Takes the phrase over. */
static void report(struct search *search, char *phrase)
{
    const char *root = search->root;
    strings_adopt(search->out, xformat("%s%s%s", phrase, *root ? " in " : "", root));
    free(phrase);
}

static int need_objects(struct search *search)
{
    return search->pair.q.dir.path ? 0 : repo_pair_open(&search->pair, search->repo);
}

static bool is_remote(const struct ref *ref)
{
    return text_starts(ref->name, "refs/remotes/");
}

/* Whether a remote branch, or with `any` whichever ref, names this very commit. */
static bool names_commit(const struct refs *refs, const struct oid *id, bool any)
{
    VEC_EACH (ref, refs)
        if ((any || is_remote(ref)) && oid_equal(&ref->id, id))
            return true;
    return false;
}

static bool is_given(const struct repo_pair *pair, const struct oid *id)
{
    return !oid_set(id) || oid_equal(id, &pair->start) ||
           names_commit(&pair->inherited.refs, id, true);
}

/* The commits behind `tip` that only this workspace has, `besides` and its history aside. */
static int own_commits(struct search *search, const struct oid *tip, const struct oid *besides,
                       struct refs *out)
{
    struct repo_pair *pair = &search->pair;
    if (is_given(pair, tip) || oid_equal(tip, besides))
        return 0;
    TRY(need_objects(search));
    AUTO(buf) struct buf revs = { 0 };
    revs_add(&revs, tip, false);
    revs_add(&revs, besides, true);
    VEC_EACH (ref, &pair->dir.refs)
        if (is_remote(ref) && !is_given(pair, &ref->id))
            revs_add(&revs, &ref->id, true);
    TRY(repo_pair_exclude_inherited(pair, &revs));
    return commits_list(&pair->q, &revs, EXCEPT_HOST_PAST, out);
}

static int check_tip(struct search *search, const struct oid *tip, const char *kind,
                     const char *name)
{
    AUTO(refs) struct refs commits = { 0 };
    TRY(own_commits(search, tip, &search->pair.head, &commits));
    if (commits.count)
        report(search,
               xformat("%zu commit%s on %s %s", commits.count, plural(commits.count), kind, name));
    return 0;
}

static int check_refs(struct search *search)
{
    const struct repo_pair *pair = &search->pair;
    VEC_EACH (ref, &pair->dir.refs) {
        const struct ref *given = refs_find(&pair->inherited.refs, ref->name);
        if (is_remote(ref) || (given && oid_equal(&given->id, &ref->id)))
            continue;
        if (text_starts(ref->name, "refs/heads/"))
            TRY(check_tip(search, &ref->id, "branch", ref->name + strlen("refs/heads/")));
        else
            TRY(check_tip(search, &ref->id, "ref", ref->name));
    }
    VEC_EACH (ref, &pair->dir.detached)
        TRY(check_tip(search, &ref->id, "worktree", ref->name));
    return 0;
}

/* Whether a committed change was taken back out of the files, so that no merge of them has it. */
static int is_taken_back(struct search *search, const struct tree_edit *edit)
{
    AUTO(mem) char *path = repo_pair_path(&search->pair, edit->path);
    struct view *scan = search->pair.inherited.view;
    struct attr before, after;
    TRY(view_probe(scan, path, &before));
    TRY(view_probe(search->now, path, &after));
    if (!before.inode && !after.inode)
        return edit->mode && !dircache_skips(&search->index, edit->path);
    struct oid given = dircache_find_oid(&search->inherited_index, edit->path);
    if (!oid_set(&given) || before.mode != after.mode || S_ISDIR(before.mode) ||
        before.marks & MARK_DIRTY || oid_equal(&given, &edit->id))
        return 0;
    return view_same_contents(scan, before.inode, search->now, after.inode);
}

static int check_head(struct search *search)
{
    struct repo_pair *pair = &search->pair;
    AUTO(refs) struct refs commits = { 0 };
    AUTO(tree_edits) struct tree_edits edits = { 0 };
    TRY(own_commits(search, &pair->head, &pair->start, &commits));
    if (!commits.count)
        return 0;
    struct oid fork_point;
    TRY(commits_ancestor(&pair->q, &pair->start, &pair->head, &fork_point));
    TRY(commits_tree_diff(&pair->q, &fork_point, &pair->head, &edits));
    VEC_EACH (edit, &edits) {
        int r = is_taken_back(search, edit);
        if (r > 0)
            report(search, xformat("a committed change to %s that the file lacks", edit->path));
        if (r)
            return MIN(r, 0);
    }
    return 0;
}

/* Whether what is staged is also in the file. */
static int is_in_file(struct search *search, const struct dircache_entry *entry,
                      const struct oid *staged)
{
    AUTO(mem) char *path = repo_pair_path(&search->pair, entry->path);
    AUTO(buf) struct buf bytes = { 0 };
    struct attr attr;
    TRY(view_probe_blob(search->now, path, &attr));
    if (!attr.inode || dircache_describes(entry, &attr) || attr.size > QUARANTINE_BLOB_MAX)
        return attr.inode && dircache_describes(entry, &attr);
    TRY(view_read(search->now, path, QUARANTINE_BLOB_MAX, &bytes));
    struct oid id = oid_of(search->index.id_len, "blob", &bytes);
    return oid_equal(&id, staged);
}

static int check_index(struct search *search)
{
    size_t count = 0;
    VEC_EACH (entry, &search->index) {
        struct oid staged = dircache_oid(&search->index, entry),
                   given = dircache_find_oid(&search->inherited_index, entry->path);
        if (entry->flags & (DIRCACHE_STAGE | DIRCACHE_INTENT_TO_ADD) ||
            dircache_mode(entry) == GITLINK_MODE || oid_equal(&given, &staged))
            continue;
        int r = is_in_file(search, entry, &staged);
        TRY(r);
        if (r)
            continue;
        struct oid committed;
        TRY(need_objects(search));
        TRY(tree_lookup(&search->pair.q, &search->pair.head, entry->path, &committed));
        count += !oid_equal(&committed, &staged);
    }
    if (count)
        report(search, xformat("%zu staged file%s changed since", count, plural(count)));
    return 0;
}

static void check_stashes(struct search *search, const struct gitdir *dir)
{
    size_t count = dir->stashes.count;
    if (count)
        report(search, xformat("%zu stash%s", count, count == 1 ? "" : "es"));
}

static int check_inherited(struct search *search, struct view *scan,
                           const struct scan_layout_checkout *checkout)
{
    struct repo_pair *pair = &search->pair;
    TRY(repo_pair_read(scan, checkout, search->now, pair));
    if (!pair->dir.path)
        return 0;
    check_stashes(search, &pair->dir);
    TRY(check_refs(search));
    TRY(gitdir_index(&pair->dir, checkout->id_len, &search->index));
    TRY(gitdir_index(&pair->inherited, checkout->id_len, &search->inherited_index));
    TRY(check_head(search));
    return check_index(search);
}

/* No merge carries a repository that was made in the workspace, so all that it did not clone or
 * push is work. */
static int check_new(struct search *search)
{
    AUTO(gitdir) struct gitdir dir = { 0 };
    int r = gitdir_read(search->now, search->root, &dir);
    if (r < 0 || !text_equal(dir.path, dir.common))
        return r == -ENOENT ? 0 : r;
    check_stashes(search, &dir);
    VEC_EACH (ref, &dir.refs)
        if (text_starts(ref->name, "refs/heads/") && !names_commit(&dir.refs, &ref->id, false))
            report(search, xformat("commits on branch %s", ref->name + strlen("refs/heads/")));
    if (dir.branch || names_commit(&dir.refs, &dir.head, true))
        return 0;
    AUTO(buf) struct buf log = { 0 };
    TRY(gitdir_file_if_any(search->now, dir.path, "logs/HEAD", &log));
    if (dir.reftable || strstr(buf_text(&log), "\tcommit"))
        report(search, xstrdup("commits on no branch"));
    return 0;
}

int unsaved_git_work(const struct repo *repo, struct view *now, struct strings *out)
{
    AUTO(inherited_scan) struct inherited_scan inherited = { 0 };
    AUTO(strings) struct strings roots = { 0 };
    TRY(inherited_scan_load(now, &inherited));
    TRY(gitdir_changed_roots(inherited.scan, now, &roots));
    VEC_EACH (root, &roots) {
        AUTO(search) struct search search = { .repo = repo, .now = now, .root = *root, .out = out };
        const struct scan_layout_checkout *checkout = layout_find(&inherited.layout, *root);
        int r = checkout ? check_inherited(&search, inherited.scan, checkout) : check_new(&search);
        if (r == -EBADMSG || r == -ENOENT)
            report(&search, xformat("a .git that cannot be read (%s)", error_text(r)));
        else
            TRY(r);
    }
    return 0;
}
