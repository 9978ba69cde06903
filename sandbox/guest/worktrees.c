#include "sandbox/guest/worktrees.h"

#include <stdio.h>

#include "sandbox/guest/outside.h"
#include "util/error.h"
#include "util/io.h"
#include "util/process.h"
#include "util/text.h"

struct worktree {
    const char *path, *repository;
    const char *branch;
};

/* Returns git's exit status, and leaves what it complained of as the message. */
static int git(const struct worktree *worktree, const char *const *words, struct buf *out)
{
    AUTO(strings) struct strings argv = { 0 };
    AUTO(buf) struct buf complaint = { 0 };
    strings_add_all(&argv, ARGV("git", "-C", worktree->repository));
    strings_add_all(&argv, words);
    int status = process_run(&(struct process_spec){ (const char *const *)argv.items }, NULL, out,
                             &complaint);
    buf_chomp(&complaint);
    if (status > 0)
        error_set(0, "%s", buf_text(&complaint));
    return status;
}

static int git_or_fail(const struct worktree *worktree, const char *const *words, struct buf *out)
{
    int status = git(worktree, words, out);
    return status > 0 ? fail(EIO, "%s", error_message()) : status;
}

/* Or `git add -A` would commit the worktree as a submodule. */
static int exclude(const struct worktree *worktree)
{
    static const char line[] = "\n**/" WORKTREES_FOLDER "/\n";
    AUTO(buf) struct buf path = { 0 }, rules = { 0 };
    TRY(git_or_fail(worktree,
                    ARGV("rev-parse", "--path-format=absolute", "--git-path", "info/exclude"),
                    &path));
    buf_chomp(&path);
    AUTO(mem) char *folder = path_parent(buf_text(&path));
    int r = io_read_file(AT_FDCWD, buf_text(&path), SIZE_MAX, &rules);
    if (strstr(buf_text(&rules), line))
        return 0;
    buf_puts(&rules, line);
    if (r == -ENOENT)
        r = io_make_dirs(AT_FDCWD, folder, 0777);
    if (r >= 0)
        r = io_replace_file(AT_FDCWD, path.data, rules.data, rules.len, 0644);
    return r < 0 ? fail_cause(r, "cannot write %s", path.data) : 0;
}

static bool exists(const struct worktree *worktree)
{
    AUTO(mem) char *link = path_join(worktree->path, ".git");
    return access(link, F_OK) == 0;
}

/* A harness that names a worktree again means to go back to it, or to its branch. */
static int create(const struct worktree *worktree)
{
    if (!exists(worktree)) {
        AUTO(mem) char *ref = xformat("refs/heads/%s", worktree->branch);
        bool is_new = git(worktree, ARGV("show-ref", "--verify", "--quiet", ref), NULL) != 0;
        TRY(exclude(worktree));
        TRY(git_or_fail(worktree,
                        is_new ? ARGV("worktree", "add", "-b", worktree->branch, worktree->path)
                               : ARGV("worktree", "add", "-f", worktree->path, worktree->branch),
                        NULL));
    }
    return printf("%s\n", worktree->path) < 0 ? fail_cause(errno, "cannot print the path") : 0;
}

/* git keeps a worktree that has changes, and a branch that is not merged. */
static int remove_worktree(const struct worktree *worktree)
{
    if (access(worktree->path, F_OK) < 0 && errno == ENOENT)
        return 0;
    int status = git(worktree, ARGV("worktree", "remove", worktree->path), NULL);
    if (status > 0) {
        fprintf(stderr, "wsfs: the worktree stays: %s\n", error_message());
        return 1;
    }
    git(worktree, ARGV("branch", "-d", worktree->branch), NULL);
    return status;
}

int worktrees_run_hook(const char *action)
{
    if (isatty(STDIN_FILENO))
        return fail(EINVAL, "a harness runs this, with JSON on stdin");
    AUTO(buf) struct buf input = { 0 }, request = { 0 }, reply = { 0 };
    int r = io_read_all(STDIN_FILENO, OUTSIDE_MESSAGE_MAX, &input);
    if (r < 0)
        return fail_cause(r, "cannot read the hook's input");
    wire_put(&request, OUTSIDE_HOOK);
    wire_put_text(&request, action);
    wire_put_bytes(&request, input.data, input.len);
    struct wire in;
    TRY(outside_ask(&request, &reply, &in));
    AUTO(mem) char *branch = xformat("worktree-%s", wire_get_text(&in));
    struct worktree worktree = { wire_get_text(&in), .branch = branch };
    worktree.repository = wire_get_text(&in);
    return text_equal(action, "create") ? create(&worktree) : remove_worktree(&worktree);
}
