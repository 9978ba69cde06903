/* Edits to a file that is masked by its contents, merged back. In these texts @1 and @2 are two
 * secrets: real on the host, and placeholders in the workspace. In a result, %1 is the placeholder
 * of the first. */
#include "secrets/mask/restore.h"
#include "tests/unit/secrets/sample.h"
#include "util/text.h"

struct row {
    const char *path, *host, *edited;
    const char *held;   /* a part of the reason, or NULL if it merges */
    const char *result; /* NULL if it is `edited` with the real values */
};

static char *values[2];

static void check_rows(const struct row *rows, size_t count, unsigned facts)
{
    AUTO(secret_rules) struct secret_rules *rules = secret_rules_new();
    for (const struct row *row = rows; row < rows + count; row++) {
        AUTO(secret_restored) struct secret_restored out = { 0 };
        AUTO(buf)
        struct buf real = { 0 }, base = { 0 }, merged = { 0 }, wanted = { 0 }, held = { 0 };
        fill_in(row->host, values, true, &real);
        fill_in(row->host, values, false, &base);
        fill_in(row->edited, values, false, &merged);
        fill_in(row->result ?: row->edited, values, true, &wanted);
        struct secret_edit edit = { row->path, facts | SECRET_SEARCH, &real, &base, &merged };
        assert_ok(secret_restore(rules, &test_key, &edit, &out));
        assert_string_equal(buf_text(&out.text), wanted.data);
        VEC_EACH (reason, &out.held)
            buf_printf(&held, "%s\n", *reason);
        if (row->held ? !strstr(buf_text(&held), row->held) : held.len > 0)
            fail_msg("%s\nis held because: %s", row->edited, buf_text(&held));
        assert_null(strstr(buf_text(&held), values[0]));
        if (!row->held)
            assert_int_equal(out.warnings.count > 0, row->result != NULL);
    }
}

static void a_secret_that_stays_in_place_comes_back(UNUSED void **state)
{
    static const struct row rows[] = {
        { "a.yml", "password: @1\nport: 1\n", "# new\npassword: @1\nport: 2\n" },
        { "a.yml", "password: @1\napi_key: @2\n", "api_key: @2\nb: c\npassword: @1" },
        { "a.yml", "db:\n  password: @1\n", "db:\r\n    password:   \"@1\"\r\n" },
        { "a.yml", "a:\n  password: @1\nb:\n  password: @1\n",
          "a:\n  password: @1\nc: d\nb:\n  password: @1\n" },
        { "a.json", "{\"apiKey\":\"@1\"}", "{\n  \"a\": 1,\n  \"apiKey\": \"@1\"\n}\n" },
        { "a.xml", "<a><password>@1</password></a>", "<a>\n\t<password>@1</password>\n<b/></a>" },
        { "settings.py", "SECRET_KEY = '@1'\n",
          "if a:\n    SECRET_KEY = (\n        \"@1\"\n    )\n" },
        { "a.ini", "url = pg://me:@1@h/d\n", "[a]\n  url  =  pg://me:@1@h/d\n" },
    };
    check_rows(rows, COUNT(rows), 0);
    check_rows(rows, COUNT(rows), SECRET_TRACKED);
}

static void a_copy_keeps_the_placeholder(UNUSED void **state)
{
    static const struct row rows[] = {
        { "a.yml", "password: @1\n", "title: @1\npassword: @1\n", NULL,
          "title: %1\npassword: @1\n" },
        { "config.js", "a.secret = '@1';\n", "a.secret = '@1';\nlog('@1');\n", NULL,
          "a.secret = '@1';\nlog('%1');\n" },
        { "a.yml", "db:\n  password: @1\n", "web:\n  password: @1\ndb:\n  password: @1\n", NULL,
          "web:\n  password: %1\ndb:\n  password: @1\n" },
    };
    check_rows(rows, COUNT(rows), 0);
}

static void an_edit_that_could_lose_or_leak_a_secret_is_held(UNUSED void **state)
{
    static const struct row rows[] = {
        { "a.yml", "a: b\npassword: @1\n", "a: b\n", "line 2 of your file loses its secret" },
        { "a.yml", "password: @1\n", "password: other\n", "loses its secret" },
        { "a.yml", "password: @1\n", "title: @1\n", "changed around its secret" },
        { "a.ini", "url = pg://me:@1@a/d\n", "url = pg://me:@1@b/d\n",
          "changed around its secret" },
        { "a.yml", "a: 1\npassword: @1\nb: 2\nc: 3\nd: 4\n", "a: 1\nb: 2\nc: 3\ntitle: @1\nd: 4\n",
          "loses its secret", "a: 1\nb: 2\nc: 3\ntitle: %1\nd: 4\n" },
    };
    check_rows(rows, COUNT(rows), 0);
}

static void an_edit_under_released_rules_is_translated(UNUSED void **state)
{
    AUTO(secret_rules)
    struct secret_rules *rules = secret_rules_new(), *released = released_rules();
    AUTO(secret_verdict) struct secret_verdict then = { 0 };
    AUTO(secret_restored) struct secret_restored out = { 0 };
    AUTO(buf) struct buf real = { 0 }, edited = { 0 }, translated = { 0 }, wanted = { 0 };
    fill_in("MODEL=gpt-4o\nAPI_KEY=@1\nSIZE=128000\n", values, true, &real);
    secret_judge(released, &test_key, ".env", 0, real.data, real.len, &then);
    assert_int_equal(then.count, 3);
    buf_printf(&edited, "NEW=on\n%s", then.masked.data);
    struct secret_edit edit = { ".env", 0, &real, &then.masked, &edited };
    assert_ok(secret_translate(released, rules, &test_key, &edit, edit.facts, &translated));
    fill_in("NEW=on\nMODEL=gpt-4o\nAPI_KEY=@1\nSIZE=128000\n", values, false, &wanted);
    assert_string_equal(translated.data, wanted.data);

    edit = (struct secret_edit){ ".env", 0, &real, NULL, &translated };
    assert_ok(secret_restore(rules, &test_key, &edit, &out));
    assert_int_equal(out.held.count, 0);
    assert_string_equal(out.text.data + strlen("NEW=on\n"), real.data);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_secret_that_stays_in_place_comes_back),
        cmocka_unit_test(a_copy_keeps_the_placeholder),
        cmocka_unit_test(an_edit_that_could_lose_or_leak_a_secret_is_held),
        cmocka_unit_test(an_edit_under_released_rules_is_translated),
    };
    values[0] = made_up("x7", 24);
    values[1] = made_up("x7", 24);
    return cmocka_run_group_tests(tests, NULL, NULL);
}
