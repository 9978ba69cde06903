/* What is answered in this process is held against git's own answer. */
#include "sync/git/checkout.h"
#include "tests/unit/diff/scratch.h"
#include "util/text.h"

static void ignores_what_git_ignores(void **state)
{
    static const char *const paths[] = {
        "a.o",         "keep.o",      "src/keep.o", "src/a.o",   "build/x",      "build/keep.o",
        "src/build/x", "top",         "src/top",    "src/local", "local",        "new/dir/a.o",
        "user.swp",    "private/a/b", "src/a.log",  "a.log",     "doc/a/b.html",
    };
    const struct repo *repo = *state;
    scratch_write(repo, ".gitignore", "\xef\xbb\xbf*.o\r\n!keep.o\nbuild/\n/top\ndoc/**/*.html");
    scratch_write(repo, "src/.gitignore", "local\n!a.o\nkeep.o\n!*.log\n");
    scratch_write(repo, ".git/info/exclude", "private\n*.log\n");
    scratch_write(repo, ".config/git/ignore", "*.swp\n!private\n");
    AUTO(checkout) struct checkout *checkout = checkout_new(repo);
    for (size_t i = 0; i < COUNT(paths); i++) {
        struct git_call call = { .args = ARGV("check-ignore", "-q", paths[i]) };
        if (checkout_ignores(checkout, paths[i], false) != !repo_git_status(repo, &call))
            fail_msg("git disagrees about %s", paths[i]);
    }
}

static void a_nested_repository_has_its_own_rules(void **state)
{
    const struct repo *repo = *state;
    scratch_write(repo, ".gitignore", "*.o\n");
    scratch_write(repo, ".gitattributes", "*.c merge=outer\n");
    scratch_write(repo, "inner/.gitignore", "*.a\n");
    assert_ok(repo_git(repo, ARGV("init", "-q", "inner"), NULL, NULL));
    AUTO(checkout) struct checkout *checkout = checkout_new(repo);
    assert_int_equal(checkout_ignores(checkout, "inner/x.o", false), 0);
    assert_int_equal(checkout_ignores(checkout, "inner/x.a", false), 1);
    const char *value = NULL;
    assert_ok(checkout_attribute(checkout, "x.c", "merge", &value));
    assert_string_equal(value, "outer");
    assert_ok(checkout_attribute(checkout, "inner/x.c", "merge", &value));
    assert_null(value);
}

static void expect_conversions(struct checkout *checkout, const char *path, const char *text)
{
    const struct repo *repo = checkout_repo(checkout);
    AUTO(mem) char *as_path = xformat("--path=%s", path);
    AUTO(buf) struct buf stored = { 0 };
    AUTO(buf) struct buf written = { 0 };
    AUTO(buf) struct buf id = { 0 };
    AUTO(buf) struct buf want = { 0 };
    buf_puts(&stored, text);
    buf_puts(&written, text);
    assert_ok(repo_git(repo, ARGV("hash-object", "--stdin", as_path), &stored, &want));
    assert_ok(checkout_to_git(checkout, path, &stored));
    assert_ok(checkout_blob_id(checkout, &stored, &id));
    buf_chomp(&want);
    if (!buf_equal(&id, &want))
        fail_msg("git stores '%s' at %s differently", text_safe(text), path);

    buf_drop(&id);
    buf_drop(&want);
    assert_ok(repo_git(repo, ARGV("hash-object", "-w", "--stdin"), &written, &id));
    buf_chomp(&id);
    assert_ok(repo_git(repo, ARGV("cat-file", "--filters", as_path, id.data), NULL, &want));
    assert_ok(checkout_from_git(checkout, path, &written));
    if (!buf_equal(&written, &want))
        fail_msg("git writes '%s' at %s differently", text_safe(text), path);
}

static void converts_as_git_does(void **state)
{
    static const char *const modes[] = { "false", "true", "input" };
    static const char *const paths[] = { "plain", "text", "auto", "dos", "autodos", "raw", "id" };
    static const char *const texts[] = { "a\n$Id$\n", "a\r\nb\r\n", "a\r\nb\n", "a\rb\r\n",
                                         "\1\2\r\n" };
    const struct repo *repo = *state;
    scratch_write(repo, ".gitattributes",
                  "text text\nauto text=auto\ndos eol=crlf\nautodos text=auto eol=crlf\n"
                  "raw binary\nid ident\n");
    for (size_t m = 0; m < COUNT(modes); m++) {
        assert_ok(repo_git(repo, ARGV("config", "core.autocrlf", modes[m]), NULL, NULL));
        AUTO(checkout) struct checkout *checkout = checkout_new(repo);
        for (size_t p = 0; p < COUNT(paths); p++)
            for (size_t t = 0; t < COUNT(texts); t++)
                expect_conversions(checkout, paths[p], texts[t]);
    }
}

static void a_file_committed_with_crlf_keeps_it(void **state)
{
    const struct repo *repo = *state;
    scratch_write(repo, "old", "a\r\n");
    assert_ok(repo_git(repo, ARGV("add", "old"), NULL, NULL));
    assert_ok(repo_git(repo, ARGV("config", "core.autocrlf", "true"), NULL, NULL));
    AUTO(checkout) struct checkout *checkout = checkout_new(repo);
    AUTO(buf) struct buf bytes = { 0 };
    buf_puts(&bytes, "a\r\nb\r\n");
    assert_ok(checkout_to_git(checkout, "old", &bytes));
    assert_string_equal(bytes.data, "a\r\nb\r\n");
    assert_ok(checkout_to_git(checkout, "new", &bytes));
    assert_string_equal(bytes.data, "a\nb\n");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        scratch_test(ignores_what_git_ignores),
        scratch_test(a_nested_repository_has_its_own_rules),
        scratch_test(converts_as_git_does),
        scratch_test(a_file_committed_with_crlf_keeps_it),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
