/* What wsfs takes from git's answers. */
#include <signal.h>

#include "sync/git/config.h"
#include "sync/git/objects.h"
#include "tests/unit/diff/scratch.h"
#include "util/error.h"

static void the_configuration_is_the_users_alone(void **state)
{
    AUTO(repo) struct repo repo = { 0 };
    AUTO(config) struct config config = { 0 };
    repo_copy(*state, ARGV("GIT_CONFIG_COUNT=1", "GIT_CONFIG_KEY_0=a.last", "GIT_CONFIG_VALUE_0=x"),
              &repo);
    repo.settings = ARGV("a.ours=1");
    assert_ok(config_load(&repo, &config));
    assert_string_equal(config.items[config.count - 1].key, "a.last");
    assert_null(config_get(&config, "core.hooksPath"));
    assert_null(config_get(&config, "a.ours"));
}

static void a_failure_is_not_a_missing_object(void **state)
{
    AUTO(object_reader) struct object_reader reader = { *state };
    struct object_info info;
    struct oid absent = oid_of(OID_SHA1, "commit", NULL);
    assert_int_equal(object_stat(&reader, absent.hex, &info), -ENOENT);
    object_reader_drop(&reader);
    scratch_write(*state, ".git/config", "[broken");
    assert_int_equal(object_stat(&reader, absent.hex, &info), -EIO);
    assert_non_null(strstr(error_text(-EIO), "bad config"));
}

int main(void)
{
    signal(SIGPIPE, SIG_IGN);
    const struct CMUnitTest tests[] = {
        scratch_test(the_configuration_is_the_users_alone),
        scratch_test(a_failure_is_not_a_missing_object),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
