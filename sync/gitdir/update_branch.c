#include "sync/gitdir/update_branch.h"

#include "util/error.h"
#include "util/io.h"
#include "util/text.h"

/* git merges with the host's real blobs, so it must not be asked to merge a withheld one. */
static int check_no_secret(struct repo_pair *pair, const struct standins *standins,
                           const struct oid *from, const struct oid *to)
{
    AUTO(tree_edits) struct tree_edits edits = { 0 };
    TRY(commits_tree_diff(&pair->q, from, to, &edits));
    VEC_EACH (edit, &edits)
        if (standins_find(standins, edit->id.hex) || standins_find(standins, edit->old_id.hex))
            return fail(EAGAIN, "its commits change the secret file %s", edit->path);
    return 0;
}

/* The commit's tree on top of `parent`, to choose the base that git merges from. */
static int regraft(struct quarantine *q, const struct oid *parent, struct oid *commit)
{
    struct oid tree;
    TRY(commits_tree(q, commit, &tree));
    return commits_make(q, &tree, parent, 1, "side", commit);
}

static int merge_host(struct gitdir_updating *f, const struct oid *host, struct oid *out)
{
    struct repo_pair *pair = &f->pair;
    AUTO(standins) struct standins standins = { 0 };
    TRY(standins_load(pair->inherited.view, &standins));
    TRY(standins_load(f->host.view, &standins));
    standins_sort(&standins);
    struct oid ours = pair->head, theirs = *host, base = pair->start, tree;
    int descends = commits_contain(&pair->q, &pair->head, &pair->start);
    TRY(descends);
    if (descends && oid_set(&base)) {
        /* The files were updated from this commit, also if the host has amended or left it. */
        TRY(regraft(&pair->q, &base, &ours));
        TRY(regraft(&pair->q, &base, &theirs));
    } else {
        TRY(commits_ancestor(&pair->q, &ours, &theirs, &base));
    }
    TRY(check_no_secret(pair, &standins, &base, &pair->head));
    AUTO(strings) struct strings conflicts = { 0 };
    TRY(commits_merge(&pair->q, &ours, &theirs, &tree, &conflicts));
    if (!oid_set(&tree))
        return fail(EAGAIN, "its commits conflict with %.12s%s%s; commit there, then merge that",
                    host->hex, conflicts.count ? " in " : "",
                    conflicts.count ? conflicts.items[0] : "");
    TRY(check_no_secret(pair, &standins, host, &tree));
    AUTO(mem) char *message = xformat("Merge the repository's commit %.12s", host->hex);
    return commits_make(&pair->q, &tree, (struct oid[]){ pair->head, *host }, 2, message, out);
}

static int put_file(const void *writer, const char *path, const struct buf *bytes)
{
    return gitdir_write_file(writer, path, bytes);
}

static int give_merge(struct gitdir_updating *f, const struct oid *host, const struct oid *merge)
{
    struct repo_pair *pair = &f->pair;
    AUTO(buf) struct buf revs = { 0 };
    AUTO(refs) struct refs objects = { 0 };

    revs_add(&revs, merge, false);
    revs_add(&revs, host, true);
    revs_add(&revs, &pair->head, true);
    TRY(commits_objects(&pair->q, &revs, EXCEPT_NONE, &objects));
    return repo_pair_give(pair, &objects, put_file, f->writer);
}

static int choose_commit(struct gitdir_updating *f, const struct oid *host, struct oid *out)
{
    struct repo_pair *pair = &f->pair;
    *out = *host;
    if (oid_equal(&pair->head, &pair->start))
        return 0;
    int behind = commits_contain(&pair->q, host, &pair->head);
    if (behind)
        return MIN(behind, 0);
    int ahead = commits_contain(&pair->q, &pair->head, host);
    if (ahead) {
        *out = pair->head;
        return MIN(ahead, 0);
    }
    TRY(merge_host(f, host, out));
    return give_merge(f, host, out);
}

/* A file that the new commit changes cannot stay staged: the next commit would undo that change. */
static void note_unstaged(struct gitdir_updating *f, const struct dircache *index,
                          const struct dircache *given, const struct tree_edits *edits)
{
    VEC_EACH (edit, edits) {
        struct oid staged = dircache_find_oid(index, edit->path),
                   inherited = dircache_find_oid(given, edit->path);
        if (!oid_set(&staged) || oid_equal(&staged, &edit->old_id) ||
            oid_equal(&staged, &edit->id) || oid_equal(&staged, &inherited))
            continue;
        AUTO(mem) char *path = repo_pair_path(&f->pair, edit->path);
        strings_adopt(f->notes, xformat("%s is no longer staged, since the repository changed it "
                                        "too; the staged version was blob %.12s",
                                        path, staged.hex));
    }
}

static bool host_skips(void *index, const struct tree_edit *edit)
{
    return dircache_skips(index, edit->path);
}

static int make_index(struct gitdir_updating *f, const struct oid *commit, struct buf *out)
{
    struct repo_pair *pair = &f->pair;
    AUTO(dircache) struct dircache index = { 0 };
    AUTO(dircache) struct dircache given = { 0 };
    AUTO(dircache) struct dircache hosts = { 0 };
    AUTO(tree_edits) struct tree_edits edits = { 0 };
    TRY(gitdir_index(&pair->dir, pair->q.id_len, &index));
    TRY(gitdir_index(&pair->inherited, pair->q.id_len, &given));
    TRY(gitdir_index(&f->host, pair->q.id_len, &hosts));
    VEC_EACH (entry, &index)
        if (entry->flags & DIRCACHE_STAGE)
            return fail(EAGAIN, "%s has a conflict that is not resolved", entry->path);
    TRY(commits_tree_diff(&pair->q, &pair->head, commit, &edits));
    note_unstaged(f, &index, &given, &edits);
    TRY(dircache_apply(&index, &edits, host_skips, &hosts));
    return dircache_encode(&index, NULL, out);
}

int gitdir_update_branch(struct gitdir_updating *f)
{
    struct repo_pair *pair = &f->pair;
    struct oid host, commit;
    oid_parse(f->scanned->head, &host);
    if (!oid_set(&host) || oid_equal(&host, &pair->start) || oid_equal(&host, &pair->head))
        return 0;
    const char *busy = gitdir_busy(&pair->dir);
    if (busy)
        return fail(EAGAIN, "a %s is under way there", busy);
    TRY(repo_pair_open(pair, f->top));
    TRY(choose_commit(f, &host, &commit));
    if (oid_equal(&commit, &pair->head))
        return 0;
    AUTO(buf) struct buf index = { 0 };
    AUTO(buf) struct buf ref = { 0 };
    TRY(make_index(f, &commit, &index));
    buf_printf(&ref, "%s\n", commit.hex);
    AUTO(mem) char *index_path = path_join(pair->dir.path, "index");
    AUTO(mem) char *ref_path = path_join(pair->dir.path, pair->dir.branch ?: "HEAD");
    AUTO(gitdir_lock) struct gitdir_lock index_lock = { 0 };
    AUTO(gitdir_lock) struct gitdir_lock ref_lock = { 0 };
    TRY(gitdir_lock_take(f->writer, index_path, &index_lock));
    TRY(gitdir_lock_take(f->writer, ref_path, &ref_lock));
    TRY(gitdir_lock_commit(&index_lock, &index));
    return gitdir_lock_commit(&ref_lock, &ref);
}
