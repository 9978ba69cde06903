/* Edits to a masked file, merged back. In these texts @1 and @2 are two secrets: real on the host,
 * and placeholders in the workspace. In a result, %1 is the placeholder of the first. */
#include "secrets/mask/restore.h"
#include "tests/unit/secrets/sample.h"
#include "util/text.h"

struct row {
    const char *path, *host, *edited;
    const char *held;   /* a part of the reason, or NULL if it merges */
    const char *result; /* NULL if it is `edited` with the real values */
    const char *base;   /* NULL if it is `host` */
};

static char *values[2];

static int restore(const struct row *row, struct secret_restored *out)
{
    AUTO(secret_rules) struct secret_rules *rules = secret_rules_new();
    AUTO(buf) struct buf real = { 0 }, base = { 0 }, merged = { 0 };
    fill_in(row->host, values, true, &real);
    fill_in(row->base ? row->base : row->host, values, false, &base);
    fill_in(row->edited, values, false, &merged);
    return secret_restore(rules, &test_key,
                          &(struct secret_edit){ row->path, 0, &real, &base, &merged }, out);
}

static void check_rows(const struct row *rows, size_t count)
{
    for (const struct row *row = rows; row < rows + count; row++) {
        AUTO(secret_restored) struct secret_restored out = { 0 };
        AUTO(buf) struct buf wanted = { 0 }, held = { 0 };
        assert_ok(restore(row, &out));
        fill_in(row->result ? row->result : row->edited, values, true, &wanted);
        assert_string_equal(buf_text(&out.text), wanted.data);
        VEC_EACH (reason, &out.held)
            buf_printf(&held, "%s\n", *reason);
        if (row->held ? !strstr(buf_text(&held), row->held) : held.len > 0)
            fail_msg("%s\nis held because: %s", row->edited, buf_text(&held));
        assert_null(strstr(buf_text(&held), values[0]));
        assert_int_equal(out.warnings.count > 0,
                         strchr(row->result ? row->result : "", '%') != NULL);
    }
}

static void harmless_edits_merge_and_keep_the_keys(UNUSED void **state)
{
    static const struct row rows[] = {
        { ".env", "KEY=@1\nPORT=80\n", "KEY=@1\nPORT=81\nFEATURE=on\n" },
        { ".env", "A=@1\nB=@2", "# new\r\nexport B=@2\r\nA=@1\r\nNEW_KEY=mine\r\n" },
        { ".env", "A=@1\n", "A=\"@1\"\n", NULL, "A=@1\n" },
        { ".env", "A=@1\n", "A=@1\nB=@1\n", NULL, "A=@1\nB=%1\n" },
        { ".env", "A=@2\n", "A=@1\nB=on\n", NULL, "A=@2\nB=on\n", "A=@1\n" },
        { ".env", "A=@1\nKEY=mine\n", "A=@1\nKEY=changed\n" },
        { ".envrc", "export A=@1\n", "export PORT=80 A=@1\n" },
        { ".pypirc", "[a]\npassword=@1\n[b]\npassword=@2\n",
          "[b]\npassword=@2\n[a]\npassword=@1\n" },
        { ".netrc", "machine a password @1\n", "machine a\n login me\n password @1\n" },
        { ".pgpass", "a:1:d:u:@1\n", "b:1:d:u:mine\na:1:d:u:@1\n" },
        { ".mcp.json", "{\"env\":{\"A\":\"@1\"}}",
          "{\n \"env\": {\"B\": \"c\", \"A\": \"@1\"}\n}\n" },
        { ".yarnrc.yml", "npmAuthToken: @1\n", "a: b\nnpmAuthToken: @1\n" },
        { ".cargo/credentials", "[a]\ntoken=\"@1\"\n", "a.token = \"@1\"\n" },
        { "a.tfvars", "a=\"@1\"\nb=[\"@2\"]\n", "b = [\"c\", \"@2\"]\na = \"@1\"\nn = 3\n" },
    };
    check_rows(rows, COUNT(rows));
}

static void edits_that_could_lose_or_leak_a_secret_are_held(UNUSED void **state)
{
    static const struct row rows[] = {
        { ".env", "A=@1\n", "A=other\n", "A has its secret replaced" },
        { ".env", "A=@1\nB=@2\n", "B=@2\n", "A is deleted" },
        { ".env", "A=@1\n", "PUBLIC_A=@1\n", "A has its secret moved" },
        { ".env", "A=@1\n", "# A=@1\n", "A has its secret moved" },
        { ".env", "A=@1\n", "A=@1\nA=other\n", "A is set a second time" },
        { ".env", "U=pg://me:@1@a/d\n", "U=pg://me:@1@b/d\n", "U is changed around its secret" },
        { ".env", "A=@1\n", "A=@1\nU=https://h/${A}\n", "new reference to the secret A" },
        { ".env", "A=@1\n", "A=@1\nNODE_OPTIONS=-r./a\n", "NODE_OPTIONS changes" },
        { ".env", "", "LD_PRELOAD=a\n", "LD_PRELOAD changes" },
        { ".env", "PORT=1\n", "PATH=.\n", "PATH changes" },
        { ".env", "A=@1\n", "A=@1\nB=$(date)\n", "more than a value" },
        { ".npmrc", "//a/:_authToken=@1\n", "//b/:_authToken=@1\n", "moved" },
        { ".netrc", "machine a password @1\n", "machine b password @1\n", "moved" },
        { ".pgpass", "a:1:d:u:@1\n", "*:1:d:u:@1\n", "moved" },
        { ".git-credentials", "https://me:@1@a\n", "https://me:@1@b\n", "changed around" },
    };
    check_rows(rows, COUNT(rows));
}

static void no_approval_puts_a_placeholder_over_a_real_value(UNUSED void **state)
{
    static const struct row rows[] = {
        { ".env", "A=@1\nB=@2\n", "A=@2\nB=@1\n", "placeholder in place of the real" },
        { ".env", "A=@2\n", "A=x@1\n", "placeholder in place of the real", NULL, "A=@1\n" },
        { ".env", "A=@1\n", "A=\"@1\n", "never closed" },
        { ".env", "A=@1\n", "<<<<<<< a\nA=@1\n=======\n>>>>>>> b\n", "conflict markers" },
        { ".env", "A=\"@1\n", "A=b\n", "hidden" },
    };
    for (const struct row *row = rows; row < rows + COUNT(rows); row++) {
        AUTO(secret_restored) struct secret_restored out = { 0 };
        assert_int_equal(restore(row, &out), -EINVAL);
        assert_non_null(strstr(error_text(-EINVAL), row->held));
        assert_int_equal(out.text.len, 0);
    }
}

static void what_the_workspace_wrote_is_no_edit_of_the_host(UNUSED void **state)
{
    AUTO(secret_rules) struct secret_rules *rules = secret_rules_new();
    AUTO(buf) struct buf real = { 0 }, base = { 0 }, view = { 0 };
    fill_in("A=@1\nKEY=mine\n", values, true, &real);
    fill_in("A=@1\nKEY=mine\n", values, false, &base);
    assert_ok(secret_host_view(rules, &test_key, &(struct secret_edit){ ".env", 0, &real, &base },
                               &view));
    assert_string_equal(view.data, base.data);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(harmless_edits_merge_and_keep_the_keys),
        cmocka_unit_test(edits_that_could_lose_or_leak_a_secret_are_held),
        cmocka_unit_test(no_approval_puts_a_placeholder_over_a_real_value),
        cmocka_unit_test(what_the_workspace_wrote_is_no_edit_of_the_host),
    };
    values[0] = made_up("", 24);
    values[1] = made_up("", 24);
    return cmocka_run_group_tests(tests, NULL, NULL);
}
