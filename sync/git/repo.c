#include "sync/git/repo.h"

#include <limits.h>

#include "util/error.h"
#include "util/io.h"
#include "util/mounts.h"
#include "util/text.h"

/* An inherited value of one of these would have git act on something other than `repo`. */
static const char *const redirecting[] = {
    "GIT_DIR",           "GIT_WORK_TREE",         "GIT_COMMON_DIR",      "GIT_INDEX_FILE",
    "GIT_PREFIX",        "GIT_OBJECT_DIRECTORY",  "GIT_NAMESPACE",       "GIT_GLOB_PATHSPECS",
    "GIT_EXTERNAL_DIFF", "GIT_LITERAL_PATHSPECS", "GIT_ICASE_PATHSPECS", "GIT_NOGLOB_PATHSPECS",
    "GIT_CONFIG",
};

struct invocation {
    struct strings argv, env;
    struct process_spec spec;
};

static void invocation_drop(struct invocation *run)
{
    strings_drop(&run->argv);
    strings_drop(&run->env);
}

static void prepare(const struct repo *repo, const struct git_call *call, struct invocation *run)
{
    const char *const *fixed =
        ARGV("git", "-c", "core.hooksPath=/dev/null", "-c", "core.fsmonitor=false");
    for (; *fixed; fixed++)
        strings_add(&run->argv, *fixed);
    for (const char *const *arg = call->args; *arg; arg++)
        strings_add(&run->argv, *arg);
    env_copy(&run->env, repo->env.items);
    for (const char *const *entry = call->env; entry && *entry; entry++) {
        size_t len = strcspn(*entry, "=");
        AUTO(mem) char *name = xmemdup(*entry, len);
        env_set(&run->env, name, (*entry)[len] ? *entry + len + 1 : NULL);
    }
    run->spec = (struct process_spec){ .argv = (const char *const *)run->argv.items,
                                       .env = run->env.items,
                                       .dir = repo->worktree };
}

int repo_git_status(const struct repo *repo, const struct git_call *call)
{
    AUTO(invocation) struct invocation run = { 0 };
    prepare(repo, call, &run);
    return process_run(&run.spec, call->input, call->out, call->err);
}

int repo_git_start(const struct repo *repo, const struct git_call *call, int in, int out, int err,
                   struct process *child)
{
    AUTO(invocation) struct invocation run = { 0 };
    prepare(repo, call, &run);
    return process_start(&run.spec, in, out, err, child);
}

int repo_git(const struct repo *repo, const char *const *args, const struct buf *input,
             struct buf *out)
{
    AUTO(buf) struct buf err = { 0 };
    int status = repo_git_status(
        repo, &(struct git_call){ .args = args, .input = input, .out = out, .err = &err });
    if (status <= 0)
        return status;
    buf_chomp(&err);
    while (text_equal(args[0], "-c") && args[1] && args[2])
        args += 2;
    return fail(strstr(buf_text(&err), strerror(ENOSPC)) ? ENOSPC : EIO,
                "git %s failed in %s (status %d)%s%s", args[0], repo->worktree, status,
                err.len ? ": " : "", buf_text(&err));
}

static char *prefix_of(const char *dir, const char *top)
{
    if (!path_within(dir, top))
        return xstrdup("");
    const char *rest = dir + strlen(top);
    rest += *rest == '/';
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
    buf_chomp(&err);
    if (status && strstr(buf_text(&err), "not a git repository"))
        return fail(ENOENT,
                    "%s is not in a git repository; change to one, pass -C DIR, or run 'git init'",
                    repo->worktree);
    if (status && strstr(buf_text(&err), "work tree"))
        return fail(ENOENT, "%s is not in a working tree; run wsfs in a checkout", repo->worktree);
    if (status)
        return fail(EIO, "git cannot use %s: %s", repo->worktree, buf_text(&err));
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
    env_set(&out->env, "LC_ALL", "C");
    env_set(&out->env, "GIT_TERMINAL_PROMPT", "0");
    env_set(&out->env, "GIT_OPTIONAL_LOCKS", "0");
    env_set(&out->env, "GIT_NO_LAZY_FETCH", "1");
    env_set(&out->env, "GIT_NO_REPLACE_OBJECTS", "1");
    int r = locate(dir, out);
    if (r < 0)
        repo_drop(out);
    return r;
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
