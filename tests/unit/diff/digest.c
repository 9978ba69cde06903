#include "sync/log/step_summary.h"
#include "tests/unit/unit.h"

/* `script` is "OP PATH [FROM]", separated by commas. */
static void expect_digest(const char *script, const char *want)
{
    static const char *const words[] = { "created", "written", "touched",  "deleted",
                                         "renamed", "moved",   "temporary" };
    AUTO(mem) char *text = xstrdup(script);
    struct history_step step = { 0 };
    for (char *rest = text, *line; (line = strsep(&rest, ","));) {
        struct history_op op = { .row = step.ops.count + 1, .op = strsep(&line, " ") };
        op.path = strsep(&line, " ");
        op.from = line ?: "";
        VEC_PUSH(&step.ops, op);
    }
    AUTO(step_summary) struct step_summary digest = { 0 };
    AUTO(buf) struct buf got = { 0 };
    step_summary_make(&step, NULL, &digest);
    VEC_EACH (item, &digest)
        buf_printf(&got, "%s%s %s%s%s", got.len ? "," : "", words[item->outcome], item->path,
                   item->from ? " " : "", item->from ?: "");
    buf_puts(&got, digest.git ? "+git" : "");
    free(step.ops.items);
    assert_string_equal(buf_text(&got), want);
}

static void a_path_has_one_outcome(UNUSED void **state)
{
    expect_digest("create a,write a,attr a", "created a");
    expect_digest("attr a,write a,attr b", "written a,touched b");
    expect_digest("write a,unlink a", "deleted a");
    expect_digest("unlink a,create a", "written a");
    expect_digest("exchange a b", "written a,written b");
    expect_digest("link b a", "created b");
}

static void scratch_files_are_temporary(UNUSED void **state)
{
    expect_digest("create t,write t,rename a t", "written a,temporary t");
    expect_digest("create t,unlink t", "temporary t");
    expect_digest("mkdir t,create t/x,rename d t", "written d,temporary t,temporary t/x");
    expect_digest("rename a~ a,create a,unlink a~", "written a,temporary a~");
}

static void renames_are_followed(UNUSED void **state)
{
    expect_digest("rename b a,write b", "moved a,renamed b a");
    expect_digest("rename b a,rename c b", "moved a,temporary b,renamed c a");
    expect_digest("rename b a,unlink b", "deleted a,temporary b");
    expect_digest("rename b a,rename a b", "written a,temporary b");
}

static void git_and_events_are_no_paths(UNUSED void **state)
{
    expect_digest("write .git/index,create sub/.git,create .github,refused x,note base",
                  "created .github+git");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_path_has_one_outcome),
        cmocka_unit_test(scratch_files_are_temporary),
        cmocka_unit_test(renames_are_followed),
        cmocka_unit_test(git_and_events_are_no_paths),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
