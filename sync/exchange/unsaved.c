#include "sync/exchange/unsaved.h"

#include "sync/diff/git_file.h"
#include "sync/diff/work_rules.h"
#include "sync/exchange/exported.h"
#include "sync/gitdir/repo_pair.h"
#include "sync/gitdir/update_branch.h"
#include "util/error.h"
#include "util/text.h"

#define SETTLED "settled"

struct search {
    struct base *base;
    struct view *now;
    const char *root;
    const struct oids *settled;
    struct ground *ground; /* or NULL */
    struct repo_pair *pair, own;
    struct dircache index, inherited_index;
    struct oids heads; /* HEAD, and what updates have replaced by it; read when needed */
    struct strings *out;
};

static void search_drop(struct search *search)
{
    repo_pair_drop(&search->own);
    free(search->heads.items);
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
    return search->ground ? ground_open(search->ground)
                          : repo_pair_open(search->pair, checkout_repo(search->base->checkout));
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

/* The commits behind `tip` that only this workspace has, `besides` and their history aside. */
static int own_commits(struct search *search, const struct oid *tip, const struct oids *besides,
                       struct refs *out)
{
    struct repo_pair *pair = search->pair;
    if (is_given(pair, tip) || oids_has(besides, tip))
        return 0;
    TRY(need_objects(search));
    AUTO(buf) struct buf revs = { 0 };
    revs_add(&revs, tip, false);
    revs_add_all(&revs, besides, true);
    VEC_EACH (ref, &pair->dir.refs)
        if (is_remote(ref) && !is_given(pair, &ref->id))
            revs_add(&revs, &ref->id, true);
    AUTO(vec) struct oids merged = { 0 };
    /* The files of the current branch are judged besides, and those of another are not. */
    oids_assign(&merged, tip == &pair->head ? search->settled : NULL);
    if (search->ground) {
        oids_add_all(&merged, &search->ground->footing->taken);
        ground_starts(search->ground, &merged);
    }
    TRY(commits_keep_present(&pair->q, &merged));
    revs_add_all(&revs, &merged, true);
    TRY(repo_pair_exclude_inherited(pair, &revs));
    return commits_list(&pair->q, &revs, EXCEPT_HOST_PAST, out);
}

static int check_tip(struct search *search, const struct oid *tip, const char *kind,
                     const char *name)
{
    AUTO(refs) struct refs commits = { 0 };
    TRY(own_commits(search, tip, OIDS_OF(&search->pair->head), &commits));
    if (!commits.count)
        return 0;
    if (!search->heads.count) {
        oids_add(&search->heads, &search->pair->head);
        TRY(moves_add_superseded(search->pair, &search->heads));
    }
    if (search->heads.count > 1) {
        refs_drop(&commits);
        TRY(own_commits(search, tip, &search->heads, &commits));
    }
    if (commits.count)
        report(search,
               xformat("%zu commit%s on %s %s", commits.count, plural(commits.count), kind, name));
    return 0;
}

static int check_refs(struct search *search)
{
    const struct repo_pair *pair = search->pair;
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

/* Whether a committed change is in no file that a merge would take: it was taken back out, or git
 * no longer tracks the file and it is ignored. */
static int is_taken_back(struct search *search, struct work_rules *rules,
                         const struct tree_edit *edit)
{
    AUTO(mem) char *path = repo_pair_path(search->pair, edit->path);
    struct view *scan = search->pair->inherited.view;
    struct attr before, after;
    struct tree_edit file;
    if (!tree_path_valid(edit->path))
        return 1;
    TRY(view_probe(scan, path, &before));
    TRY(view_probe(search->now, path, &after));
    if (!before.inode && !after.inode)
        return edit->mode && !dircache_skips(&search->index, edit->path);
    if (!after.inode || S_ISDIR(after.mode) || before.marks & MARK_DIRTY)
        return 0;
    int verdict = edit->mode && !(before.marks & MARK_TRACKED)
                      ? work_rules_judge(rules, path, false)
                      : WORK_PLAIN;
    TRY(verdict);
    int same = view_same_at(verdict >= WORK_IGNORED ? search->base->view : scan, search->now, path);
    if (same < 0 || verdict >= WORK_IGNORED)
        return same < 0 ? same : !same;
    struct oid given = dircache_find_oid(&search->inherited_index, edit->path);
    if (same)
        return oid_set(&given) && !oid_equal(&given, &edit->id);
    TRY(git_file_identify(search->base->checkout, search->now, path, search->index.id_len, &file));
    return edit->mode && file.mode == edit->old_mode && oid_equal(&file.id, &edit->old_id);
}

/* An update's merge changes files too, but only by what others did. */
static int list_own_paths(struct search *search, const struct refs *commits, struct map *out)
{
    AUTO(vec) struct refs own = { 0 };
    AUTO(tree_edits) struct tree_edits edits = { 0 };
    VEC_EACH (commit, commits)
        if (!text_starts(commit->name, BRANCH_MERGE_SUBJECT))
            VEC_PUSH(&own, *commit);
    TRY(commits_edits(&search->pair->q, &own, &edits));
    VEC_EACH (edit, &edits)
        map_put(out, edit->path, NULL);
    return 0;
}

static int check_head(struct search *search)
{
    struct repo_pair *pair = search->pair;
    AUTO(refs) struct refs commits = { 0 };
    AUTO(tree_edits) struct tree_edits edits = { 0 };
    TRY(own_commits(search, &pair->head, OIDS_OF(&pair->start), &commits));
    if (!commits.count)
        return 0;
    struct oid fork_point;
    TRY(commits_ancestor(&pair->q, &pair->start, &pair->head, &fork_point));
    TRY(commits_tree_diff(&pair->q, &fork_point, &pair->head, &edits));
    AUTO(map) struct map paths = { 0 };
    AUTO(work_rules)
    struct work_rules *rules =
        work_rules_new(search->base->checkout, search->base->view, search->now);
    TRY(list_own_paths(search, &commits, &paths));
    TRY(repo_pair_expect(pair, search->base->checkout, &edits));
    VEC_EACH (edit, &edits) {
        int r = map_has(&paths, edit->path) ? is_taken_back(search, rules, edit) : 0;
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
    AUTO(mem) char *path = repo_pair_path(search->pair, entry->path);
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
            dircache_mode(entry) == GITLINK_MODE || oid_equal(&given, &staged) ||
            oids_has(search->settled, &staged))
            continue;
        int r = is_in_file(search, entry, &staged);
        TRY(r);
        if (r)
            continue;
        struct oid committed;
        TRY(need_objects(search));
        TRY(tree_lookup(&search->pair->q, &search->pair->head, entry->path, &committed));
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
    search->ground = base_ground(search->base, checkout->prefix);
    struct repo_pair *pair = search->pair = search->ground ? &search->ground->pair : &search->own;
    TRY(search->ground ? 0 : repo_pair_read(scan, checkout, search->now, pair));
    if (!pair->dir.path)
        return 0;
    check_stashes(search, &pair->dir);
    TRY(check_refs(search));
    TRY(gitdir_index(&pair->dir, checkout->id_len, &search->index));
    TRY(gitdir_index(&pair->inherited, checkout->id_len, &search->inherited_index));
    TRY(check_head(search));
    TRY(gitdir_has(&pair->dir, "worktrees") ? need_objects(search) : 0);
    TRY(unsaved_worktree_files(search->base->checkout, pair, search->out));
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

int unsaved_git_work(struct base *base, const struct workspace *workspace, struct strings *out)
{
    struct view *now = base->work;
    const struct inherited_scan *inherited = &base->inherited;
    AUTO(strings) struct strings roots = { 0 };
    AUTO(vec) struct oids settled = { 0 };
    TRY(gitdir_changed_roots(inherited->scan, now, &roots));
    TRY(roots.count ? exported_recall_all(view_client(now), workspace, SETTLED, &settled) : 0);
    VEC_EACH (root, &roots) {
        AUTO(search) struct search search = { base, now, *root, &settled, .out = out };
        const struct scan_layout_checkout *checkout = layout_find(&inherited->layout, *root);
        int r = checkout ? check_inherited(&search, inherited->scan, checkout) : check_new(&search);
        if (r == -EBADMSG || r == -ENOENT)
            report(&search, xformat("a .git that cannot be read (%s)", error_text(r)));
        else
            TRY(r);
    }
    return 0;
}

static int add_settled(struct view *now, struct view *scan,
                       const struct scan_layout_checkout *checkout, struct oids *out)
{
    AUTO(repo_pair) struct repo_pair pair = { 0 };
    AUTO(dircache) struct dircache index = { 0 };
    AUTO(dircache) struct dircache given = { 0 };
    TRY(repo_pair_read(scan, checkout, now, &pair));
    if (!pair.dir.path)
        return 0;
    oids_add(out, &pair.head);
    TRY(gitdir_index(&pair.dir, checkout->id_len, &index));
    TRY(gitdir_index(&pair.inherited, checkout->id_len, &given));
    VEC_EACH (entry, &index) {
        struct oid staged = dircache_oid(&index, entry),
                   hosts = dircache_find_oid(&given, entry->path);
        if (!oid_equal(&staged, &hosts))
            VEC_PUSH(out, staged);
    }
    return 0;
}

int unsaved_settle(struct view *now, const struct workspace *workspace)
{
    AUTO(inherited_scan) struct inherited_scan inherited = { 0 };
    AUTO(vec) struct oids settled = { 0 };
    TRY(inherited_scan_load(now, &inherited));
    VEC_EACH (checkout, &inherited.layout) {
        int r = add_settled(now, inherited.scan, checkout, &settled);
        if (r != -EBADMSG)
            TRY(r);
    }
    return exported_remember_all(view_client(now), workspace, SETTLED, &settled);
}
