#include <stdio.h>

#include "cli/mcp/beneath.h"
#include "cli/mcp/clip.h"
#include "cli/mcp/id_scan.h"
#include "tests/unit/unit.h"
#include "util/io.h"
#include "util/text.h"

static char top[] = "/tmp/wsfs-harness-XXXXXX";
static struct beneath root = { -1, { top, "/home/me/project" } };

static int make_tree(UNUSED void **state)
{
    static const char *const links[][2] = {
        { "a/b", "down" },
        { "../..", "a/b/up" },
        { "..", "out" },
        { "/etc", "system" },
        { "loop", "loop" },
        { "a/new", "dangling" },
        { "/home/me/project/a", "a/b/absolute" },
    };
    assert_non_null(mkdtemp(top));
    root.top = open(top, O_PATH | O_CLOEXEC);
    assert_ok(io_make_dirs(root.top, "a/b", 0700));
    for (size_t i = 0; i < COUNT(links); i++)
        assert_ok(symlinkat(links[i][0], root.top, links[i][1]));
    return 0;
}

static int remove_tree(UNUSED void **state)
{
    close(root.top);
    return io_remove_tree(AT_FDCWD, top);
}

static void paths_inside_lose_their_links(UNUSED void **state)
{
    static const char *const paths[][2] = {
        { "", "" },
        { "./a//b/", "a/b" },
        { "down/../x", "a/x" },
        { "down/up/a", "a" },
        { "dangling", "a/new" },
        { "missing/../down", "a/b" },
        { "down/absolute/b", "a/b" },
        { "/home/me/project", "" },
        { "/home/me/project/down/x", "a/b/x" },
    };
    for (size_t i = 0; i < COUNT(paths); i++) {
        AUTO(mem) char *resolved = NULL;
        assert_ok(beneath_resolve(&root, paths[i][0], &resolved));
        assert_string_equal(resolved, paths[i][1]);
    }
}

static void paths_that_leave_are_refused(UNUSED void **state)
{
    static const char *const paths[] = {
        "..",
        "a/../..",
        "out/x",
        "down/up/..",
        "system/passwd",
        "/",
        "missing/../out",
        "/home/me/project2/a",
        "/home/me/project/../x",
    };
    char *resolved = NULL;
    for (size_t i = 0; i < COUNT(paths); i++)
        assert_int_equal(beneath_resolve(&root, paths[i], &resolved), -EXDEV);
    assert_int_equal(beneath_resolve(&root, "loop", &resolved), -ELOOP);
    assert_null(resolved);
}

/* Sends the text through a pipe, `step` bytes at a time. */
static void expect_clipped(const char *text, size_t step, const char *wanted)
{
    AUTO(clip) struct clip clip = { .head_max = 4, .tail_max = 4 };
    int ends[2];
    assert_ok(pipe(ends));
    for (size_t left = strlen(text), len; left; left -= len, text += len) {
        len = MIN(step, left);
        assert_ok(io_write(ends[1], text, len));
        assert_int_equal(clip_read(&clip, ends[0]), len);
    }
    close(ends[0]);
    close(ends[1]);
    AUTO(buf) struct buf out = { 0 };
    clip_print(&clip, "advice", &out);
    assert_string_equal(buf_text(&out), wanted);
}

static void long_output_loses_its_middle(UNUSED void **state)
{
    for (size_t step = 1; step < 12; step++) {
        expect_clipped("", step, "");
        expect_clipped("12345678", step, "12345678");
        expect_clipped("123456789ab", step, "1234\n[3 bytes left out; advice]\n89ab");
    }
}

static void clipping_cuts_no_character(UNUSED void **state)
{
    expect_clipped("€€€€€€", 100, "€\n[9 bytes left out; advice]\n€€");
}

static void only_lone_surrogates_are_mended(UNUSED void **state)
{
    static const char *const texts[][2] = {
        { "a\\ud83d", "a\\ufffd" },
        { "\\uDE00\\uD83Dx", "\\ufffd\\ufffdx" },
        { "\\ud83d\\ud83d\\ude00\\ude00", "\\ufffd\\ud83d\\ude00\\ufffd" },
        { "\\ud83d\\u0041", "\\ufffd\\u0041" },
        { "\\\\\\ud83d\\\\ude00", "\\\\\\ufffd\\\\ude00" },
        { "\\ud83d\\ude0", "\\ufffd\\ude0" },
        { "\\ud83d\\ude00 \\\\ud83d \\ud7ff \\ue000 \\ud8zz \\ud83" },
        { "\\" },
        { "" },
    };
    for (size_t i = 0; i < COUNT(texts); i++) {
        AUTO(mem) char *text = xstrdup(texts[i][0]);
        assert_int_equal(json_mend_surrogates(text, strlen(text)), texts[i][1] != NULL);
        assert_string_equal(text, texts[i][1] ? texts[i][1] : texts[i][0]);
    }
}

static void ids_are_found_in_broken_lines(UNUSED void **state)
{
    static const char *const lines[][2] = {
        { "{\"id\":7,\"x\":\"cut", "[7]" },
        { "{\"x\":{\"id\":1},\"y\":\"\\\"id\\\":2,\\\\\", \"\\u0069d\" : \"a,}\" }", "[\"a,}\"]" },
        { "[{\"id\":1,\"x\":[{\"id\":2}]},{},{\"x\":nonsense,\"id\":3}", "[1,3]" },
        { "{\"id\":12" },
        { "{\"id\":[1],\"x\":\"id\",\"y\":2}" },
        { "{\"id\":1.5}" },
        { "}}\"id\":1," },
    };
    for (size_t i = 0; i < COUNT(lines); i++) {
        AUTO(id_scan) struct id_scan scan = { 0 };
        for (const char *at = lines[i][0]; *at; at++)
            id_scan_feed(&scan, at, 1);
        AUTO(mem) char *ids = json_dumps(scan.ids, JSON_COMPACT);
        assert_string_equal(ids ? ids : "none", lines[i][1] ? lines[i][1] : "none");
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(paths_inside_lose_their_links),
        cmocka_unit_test(paths_that_leave_are_refused),
        cmocka_unit_test(long_output_loses_its_middle),
        cmocka_unit_test(clipping_cuts_no_character),
        cmocka_unit_test(only_lone_surrogates_are_mended),
        cmocka_unit_test(ids_are_found_in_broken_lines),
    };
    return cmocka_run_group_tests(tests, make_tree, remove_tree);
}
