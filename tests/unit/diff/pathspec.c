#include "sync/git/pathspec.h"
#include "tests/unit/diff/scratch.h"
#include "util/text.h"

/* In git's order. */
static const char *const paths[] = {
    "README",  "a*b",     "a.c",     "axb",          "src-old/a.c",
    "src/A.C", "src/a.c", "src/a.h", "src/deep/b.c", "src/deep/x/y"
};

static void expect_as_git(struct repo *repo, const char *prefix, const char *line)
{
    AUTO(strings) struct strings words = { 0 };
    AUTO(strings) struct strings args = { 0 };
    AUTO(mem) char *command = xformat("-C ./%s ls-files --full-name -- %s", prefix, line);
    strings_split(&words, line, strlen(line), ' ');
    strings_split(&args, command, strlen(command), ' ');
    AUTO(buf) struct buf want = { 0 };
    AUTO(buf) struct buf got = { 0 };
    buf_printf(&want, "%s:\n", command);
    buf_printf(&got, "%s:\n", command);
    assert_ok(repo_git(repo, (const char *const *)args.items, NULL, &want));

    AUTO(pathspec) struct pathspec *pathspec = NULL;
    free(repo->prefix);
    repo->prefix = xstrdup(prefix);
    assert_ok(pathspec_parse(repo, &words, &pathspec));
    for (size_t i = 0; i < COUNT(paths); i++)
        if (pathspec_matches(pathspec, paths[i]))
            buf_printf(&got, "%s\n", paths[i]);
    assert_string_equal(got.data, want.data);
}

static void chooses_what_git_chooses(void **state)
{
    static const char *const anywhere[] = {
        ".",
        "src",
        "src/",
        "sr",
        "./src//deep/../a.c",
        "*.c",
        "src/*",
        "*/a.?",
        "[ab].c",
        "a\\*b",
        "a*b",
        "a.c/",
        ":(literal)a*b",
        ":(icase)a.c",
        ":(glob)*.c",
        ":(glob)**/*.c",
        ":(glob)src/**",
        ":(glob)src/*",
        ":(glob)src/**/y",
        ":/README",
        ":/",
        ":(top)src/a.h",
        ":!*.c",
        ". :^deep",
        "*.c :(exclude)src/deep",
    };
    struct repo *repo = *state;
    for (size_t i = 0; i < COUNT(paths); i++)
        scratch_write(repo, paths[i], "");
    assert_ok(repo_git(repo, ARGV("add", "."), NULL, NULL));
    for (size_t i = 0; i < COUNT(anywhere); i++) {
        expect_as_git(repo, "", anywhere[i]);
        expect_as_git(repo, "src/", anywhere[i]);
    }
    expect_as_git(repo, "src/deep/", "../../*.c ..");
    AUTO(mem) char *absolute = path_join(repo->worktree, "src/deep");
    expect_as_git(repo, "src/", absolute);
}

static void refuses_what_cannot_be_meant(void **state)
{
    static const char *const bad[] = { "", "..", "/etc", ":(top", ":(odd)a", ":(glob,literal)a" };
    for (size_t i = 0; i < COUNT(bad); i++) {
        AUTO(strings) struct strings words = { 0 };
        AUTO(pathspec) struct pathspec *pathspec = NULL;
        strings_add(&words, bad[i]);
        assert_int_equal(pathspec_parse(*state, &words, &pathspec), -EINVAL);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        scratch_test(chooses_what_git_chooses),
        scratch_test(refuses_what_cannot_be_meant),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
