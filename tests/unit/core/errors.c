/* The message that is printed belongs to the failure that is reported. */
#include "tests/unit/unit.h"
#include "util/io.h"
#include "util/process.h"

static void a_bare_failure_drops_an_older_message(UNUSED void **state)
{
    assert_int_equal(fail(ENOENT, "no workspace 'old'"), -ENOENT);
    AUTO(buf) struct buf bytes = { 0 };
    int r = io_read_file(AT_FDCWD, "/dev/null/missing", 1, &bytes);
    assert_string_equal(error_text(r), strerror(ENOTDIR));
    assert_int_equal(fail(ENOENT, "no workspace 'old'"), -ENOENT);
    r = io_read_file(AT_FDCWD, "/proc/self/missing", 1, &bytes);
    assert_int_equal(r, -ENOENT);
    assert_string_equal(error_text(r), strerror(ENOENT));
}

static void a_message_can_add_to_the_one_before_it(UNUSED void **state)
{
    int r = fail_cause(EACCES, "cannot read %s", "notes");
    r = fail(EIO, "nothing was merged: %s", error_text(r));
    assert_string_equal(error_text(r), "nothing was merged: cannot read notes: Permission denied");
}

static int fail_and_clean_up(void)
{
    /* This process is no child of its own, so waiting for it fails. */
    struct process stranger = { getpid(), -1, -1, -1 };
    int r = fail(ECHILD, "the first cause");
    KEEP_ERROR;
    assert_int_equal(process_wait(&stranger), -ECHILD);
    assert_string_equal(error_text(-ECHILD), strerror(ECHILD));
    return r;
}

static void a_clean_up_that_fails_keeps_the_first_cause(UNUSED void **state)
{
    assert_string_equal(error_text(fail_and_clean_up()), "the first cause");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_bare_failure_drops_an_older_message),
        cmocka_unit_test(a_message_can_add_to_the_one_before_it),
        cmocka_unit_test(a_clean_up_that_fails_keeps_the_first_cause),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
