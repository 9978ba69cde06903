/* The uncommitted work of a git worktree that an agent made inside its workspace. */
#include "client/view_ops.h"
#include "sync/diff/git_file.h"
#include "sync/exchange/unsaved.h"
#include "sync/git/commits.h"
#include "sync/gitdir/worktrees.h"
#include "util/text.h"

#include <sys/stat.h>

struct inspection {
    struct checkout *checkout;
    struct repo_pair *pair;
    const struct inner_worktree *worktree;
    struct dircache index;
    struct strings changed;
};

static void inspection_drop(struct inspection *job)
{
    dircache_drop(&job->index);
    strings_drop(&job->changed);
}

/* The host's rules for the same path in the checkout stand for the worktree's own. */
static int is_ignored(const struct inspection *job, const char *inner, bool is_dir)
{
    AUTO(mem) char *twin = repo_pair_path(job->pair, inner);
    bool tracked =
        is_dir ? dircache_find_under(&job->index, inner) : dircache_find(&job->index, inner);
    return tracked ? 0 : checkout_ignores(job->checkout, twin, is_dir);
}

static int check_file(struct inspection *job, const char *path, const char *inner,
                      const struct attr *attr)
{
    const struct dircache_entry *entry = dircache_find(&job->index, inner);
    struct oid staged = dircache_find_oid(&job->index, inner);
    struct tree_edit file = { .id = staged };
    if (entry && !dircache_matches(&job->index, entry, attr))
        TRY(git_file_identify(job->checkout, job->pair->now, path, job->index.id_len, &file));
    if (!entry || !oid_equal(&file.id, &staged))
        strings_add(&job->changed, inner);
    return 0;
}

static int check_files(struct inspection *job)
{
    AUTO(strings) struct strings dirs = { 0 };
    strings_add(&dirs, job->worktree->root);
    for (size_t i = 0; i < dirs.count; i++) {
        AUTO(entries) struct entries entries = { 0 };
        TRY(view_list(job->pair->now, dirs.items[i], &entries));
        VEC_EACH (entry, &entries) {
            AUTO(mem) char *path = path_join(dirs.items[i], entry->name);
            const char *inner = path_under(path, job->worktree->root);
            uint32_t mode = entry->attr.mode;
            int passed =
                text_equal(entry->name, ".git") ? 1 : is_ignored(job, inner, S_ISDIR(mode));
            TRY(passed);
            if (!passed && S_ISDIR(mode))
                strings_add(&dirs, path);
            else if (!passed && (S_ISREG(mode) || S_ISLNK(mode)))
                TRY(check_file(job, path, inner, &entry->attr));
        }
    }
    return 0;
}

static int check_staged(struct inspection *job)
{
    AUTO(gitdir) struct gitdir dir = { 0 };
    TRY(gitdir_read_at(job->pair->now, job->worktree->gitdir, &dir));
    TRY(gitdir_index(&dir, job->pair->q.id_len, &job->index));
    VEC_EACH (entry, &job->index) {
        struct oid staged = dircache_oid(&job->index, entry), committed;
        TRY(tree_lookup(&job->pair->q, &dir.head, entry->path, &committed));
        if (!oid_equal(&staged, &committed))
            strings_add(&job->changed, entry->path);
    }
    return 0;
}

int unsaved_worktree_files(struct checkout *checkout, struct repo_pair *pair, struct strings *out)
{
    AUTO(inner_worktrees) struct inner_worktrees worktrees = { 0 };
    TRY(inner_worktrees_find(pair->now, pair->checkout->prefix, &worktrees));
    VEC_EACH (worktree, &worktrees) {
        AUTO(inspection) struct inspection job = { checkout, pair, worktree };
        TRY(check_staged(&job));
        TRY(check_files(&job));
        strings_sort(&job.changed);
        size_t count = job.changed.count;
        if (count)
            strings_adopt(out, xformat("%zu changed file%s in the worktree %s", count,
                                       plural(count), worktree->root));
    }
    return 0;
}
