#include "tests/unit/diff/scratch.h"

#include "util/io.h"
#include "util/text.h"

int scratch_setup(void **state)
{
    AUTO(mem) char *dir = path_join(getenv("TMPDIR") ?: "/tmp", "wsfs-test-XXXXXX");
    AUTO(strings) struct strings env = { 0 };
    assert_non_null(mkdtemp(dir));
    env_set(&env, "PATH", getenv("PATH"));
    env_set(&env, "HOME", dir);
    env_set(&env, "GIT_CONFIG_NOSYSTEM", "1");
    struct process_spec init = { .argv = ARGV("git", "init", "-q", dir), .env = env.items };
    assert_int_equal(process_run(&init, NULL, NULL, NULL), 0);
    *state = xcalloc(1, sizeof(struct repo));
    assert_ok(repo_find(dir, env.items, *state));
    return 0;
}

int scratch_teardown(void **state)
{
    AUTO(mem) struct repo *repo = *state;
    int r = io_remove_tree(AT_FDCWD, repo->worktree);
    repo_drop(repo);
    return r;
}

void scratch_write(const struct repo *repo, const char *path, const char *text)
{
    AUTO(mem) char *whole = path_join(repo->worktree, path);
    AUTO(mem) char *dir = xmemdup(whole, path_name(whole) - whole - 1);
    assert_ok(io_make_dirs(AT_FDCWD, dir, 0700));
    AUTO(fd) int fd = open(whole, O_WRONLY | O_CREAT | O_TRUNC | O_CLOEXEC, 0600);
    assert_ok(fd);
    assert_ok(io_write(fd, text, strlen(text)));
}
