#include "sync/git/repo.h"

#include <limits.h>

#include "sync/git/run.h"
#include "util/error.h"
#include "util/io.h"
#include "util/mounts.h"
#include "util/text.h"

enum {
    GIT_FILE_MAX = 100 << 20 /* git itself passes over larger rules */
};

/* An inherited value of one of these would have git act on something other than `repo`. */
static const char *const redirecting[] = {
    "GIT_DIR",           "GIT_WORK_TREE",         "GIT_COMMON_DIR",      "GIT_INDEX_FILE",
    "GIT_PREFIX",        "GIT_OBJECT_DIRECTORY",  "GIT_NAMESPACE",       "GIT_GLOB_PATHSPECS",
    "GIT_EXTERNAL_DIFF", "GIT_LITERAL_PATHSPECS", "GIT_ICASE_PATHSPECS", "GIT_NOGLOB_PATHSPECS",
    "GIT_CONFIG",
};

static char *prefix_of(const char *dir, const char *top)
{
    const char *rest = path_under(dir, top) ?: "";
    return xformat("%s%s", rest, *rest ? "/" : "");
}

/* One question a call would cost three processes; several are ambiguous only if a path holds a
 * line break, and then they are asked singly. */
static int ask_paths(const struct repo *repo, struct strings *paths)
{
    static const char *const questions[] = { "--show-toplevel", "--git-dir", "--git-common-dir" };
    AUTO(buf) struct buf out = { 0 };
    AUTO(buf) struct buf err = { 0 };
    struct git_call call = { .args = ARGV("rev-parse", "--path-format=absolute", questions[0],
                                          questions[1], questions[2]),
                             .out = &out,
                             .err = &err };
    int status = repo_git_status(repo, &call);
    if (status == -ENOENT)
        return fail(ENOENT, "cannot run git; install it, or add it to PATH");
    TRY(status);
    if (status && strstr(buf_text(&err), "not a git repository"))
        return fail(ENOENT,
                    "%s is not in a git repository; change to one, pass -C DIR, or run 'git init'",
                    repo->worktree);
    if (status && strstr(buf_text(&err), "work tree"))
        return fail(ENOENT, "%s is not in a working tree; run wsfs in a checkout", repo->worktree);
    if (status)
        return fail(EINVAL, "git cannot use %s: %s", repo->worktree, buf_text(&err));
    strings_split(paths, out.data, out.len, '\n');
    if (paths->count == COUNT(questions))
        return 0;
    strings_drop(paths);
    for (size_t i = 0; i < COUNT(questions); i++) {
        AUTO(buf) struct buf one = { 0 };
        TRY(repo_git(repo, ARGV("rev-parse", "--path-format=absolute", questions[i]), NULL, &one));
        strings_adopt(paths, xmemdup(buf_text(&one), one.len ? one.len - 1 : 0));
    }
    return 0;
}

/* git would read a workspace's own configuration there, so the search moves to its repository. */
static int leave_mount(struct repo *repo)
{
    AUTO(mount_table) struct mount_table table = { 0 };
    TRY(mount_table_read(&table));
    const struct mount_entry *inside = NULL;
    VEC_EACH (entry, &table)
        if (entry->worktree && path_within(repo->worktree, entry->path))
            inside = entry;
    if (!inside)
        return 0;
    VEC_EACH (entry, &table)
        if (entry->worktree && path_within(inside->worktree, entry->path))
            return fail(EPERM, "the repository is out of reach from inside 'wsfs run'; "
                               "run this command outside the sandbox");
    if (access(inside->worktree, F_OK) < 0)
        return fail(ENOENT, "this workspace's repository is no longer at %s; pass -C DIR",
                    inside->worktree);
    repo->mount = xstrdup(inside->path);
    repo->prefix = prefix_of(repo->worktree, inside->path);
    free(repo->worktree);
    repo->worktree = xstrdup(inside->worktree);
    return 0;
}

static void forget_redirections(struct repo *repo, size_t keep)
{
    for (size_t i = keep; i < COUNT(redirecting); i++)
        env_set(&repo->env, redirecting[i], NULL);
}

static int locate(const char *dir, struct repo *repo)
{
    repo->worktree = realpath(dir, NULL);
    if (!repo->worktree && errno == ENOTCONN && text_equal(dir, "."))
        repo->worktree = getcwd(NULL, 0); /* a dead mount still has its place */
    if (!repo->worktree)
        return fail_cause(errno, "cannot use the directory %s", dir);
    TRY(leave_mount(repo));
    /* GIT_DIR and GIT_WORK_TREE count in the search, as they do for git. */
    forget_redirections(repo, repo->mount ? 0 : 2);
    AUTO(strings) struct strings paths = { 0 };
    TRY(ask_paths(repo, &paths));
    if (!repo->prefix)
        repo->prefix = prefix_of(repo->worktree, paths.items[0]);
    free(repo->worktree);
    repo->worktree = xstrdup(paths.items[0]);
    repo->git_dir = xstrdup(paths.items[1]);
    repo->common_dir = xstrdup(paths.items[2]);
    repo->store = path_join(repo->common_dir, "wsfs");
    if (env_get(&repo->env, "GIT_DIR") || env_get(&repo->env, "GIT_WORK_TREE")) {
        env_set(&repo->env, "GIT_DIR", repo->git_dir);
        env_set(&repo->env, "GIT_WORK_TREE", repo->worktree);
    }
    return 0;
}

int repo_find(const char *dir, char *const *env, struct repo *out)
{
    *out = (struct repo){ 0 };
    env_copy(&out->env, env);
    env_change(&out->env, ARGV("LC_ALL=C", "GIT_TERMINAL_PROMPT=0", "GIT_OPTIONAL_LOCKS=0",
                               "GIT_NO_LAZY_FETCH=1", "GIT_NO_REPLACE_OBJECTS=1"));
    int r = locate(dir, out);
    if (r < 0)
        repo_drop(out);
    return r;
}

int repo_find_other(const struct repo *from, const char *dir, struct repo *out)
{
    AUTO(repo) struct repo neutral = { 0 };
    repo_copy(from, ARGV("GIT_DIR", "GIT_WORK_TREE"), &neutral);
    return repo_find(dir, neutral.env.items, out);
}

int repo_find_nested(const struct repo *top, const char *prefix, struct repo *out)
{
    AUTO(mem) char *dir = path_join(top->worktree, prefix);
    int r = repo_find_other(top, dir, out);
    if (r < 0 || !text_equal(out->worktree, dir)) {
        repo_drop(out);
        return r == -EIO ? r : 0;
    }
    free(out->store);
    out->store = xstrdup(top->store);
    return 1;
}

void repo_copy(const struct repo *repo, const char *const *changes, struct repo *out)
{
    *out = (struct repo){ xstrdup(repo->worktree), xstrdup(repo->git_dir),
                          xstrdup(repo->common_dir), xstrdup(repo->store) };
    env_copy(&out->env, repo->env.items);
    env_change(&out->env, changes);
}

void repo_drop(struct repo *repo)
{
    free(repo->worktree);
    free(repo->git_dir);
    free(repo->common_dir);
    free(repo->store);
    free(repo->prefix);
    free(repo->mount);
    strings_drop(&repo->env);
    *repo = (struct repo){ 0 };
}

int repo_read_file(const char *dir, const char *name, struct buf *out)
{
    AUTO(mem) char *path = path_join(dir, name);
    int r = io_read_file(AT_FDCWD, path, GIT_FILE_MAX, out);
    return r < 0 && r != -ENOENT && r != -ENOTDIR ? fail_cause(r, "cannot read %s", path) : 0;
}

const char *repo_worktree_name(const struct repo *repo)
{
    return text_equal(repo->git_dir, repo->common_dir) ? "." : path_name(repo->git_dir);
}
