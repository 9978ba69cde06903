/* Placeholders, and real values that turn up elsewhere. */
#include "secrets/known/encoding.h"
#include "secrets/known/known.h"
#include "secrets/rules/words.h"
#include "secrets/vendors/vendors.h"
#include "tests/unit/secrets/sample.h"
#include "util/text.h"

static char *placeholder(const struct secret_key *key, const char *value)
{
    struct buf out = { 0 };
    secret_placeholder(key, value, strlen(value), &out);
    assert_int_equal(out.len, strlen(value));
    assert_string_not_equal(out.data, value);
    return buf_take(&out);
}

static void a_placeholder_keeps_prefix_length_and_alphabet(UNUSED void **state)
{
    AUTO(mem) char *token = made_up("ghp_", 36), *made = placeholder(&test_key, token);
    assert_true(text_starts(made, "ghp_") && word_all(made + 4, 36, is_alnum));
    for (int i = 0; i < 1000; i++) {
        AUTO(mem) char *number = xformat("%d", i), *digits = placeholder(&test_key, number);
        AUTO(mem) char *id = xformat("ab%030x", i), *hex = placeholder(&test_key, id);
        assert_true(word_all(digits, strlen(digits), is_digit) && *digits != '0');
        assert_int_equal(strspn(hex, "0123456789abcdef"), 32);
    }
    AUTO(mem) char *uuid = placeholder(&test_key, "123e4567-e89b-42d3-a456-426614174000");
    assert_true(word_is_uuid(uuid, strlen(uuid)));
}

static void a_placeholder_depends_on_key_and_value_alone(UNUSED void **state)
{
    AUTO(mem) char *value = made_up("", 24), *first = placeholder(&test_key, value);
    AUTO(mem) char *again = placeholder(&test_key, value);
    AUTO(mem) char *other = placeholder(&(struct secret_key){ { 8 } }, value);
    assert_string_equal(first, again);
    assert_string_not_equal(first, other);
}

static void a_base64_login_stays_one(UNUSED void **state)
{
    AUTO(mem) char *login = made_up("me:", 20), *password = placeholder(&test_key, login + 3);
    AUTO(buf) struct buf encoded = { 0 }, decoded = { 0 };
    encode_base64(login, strlen(login), &encoded);
    AUTO(mem) char *made = placeholder(&test_key, encoded.data);
    assert_true(encoding_from_base64(made, strlen(made), &decoded));
    assert_int_equal(decoded.data[2], ':');
    assert_string_equal(decoded.data + 3, password);
}

static void only_real_secrets_are_known(UNUSED void **state)
{
    AUTO(mem) char *named = made_up("", 20), *vendor = made_up("ghp_", 36);
    AUTO(mem) char *in_url = made_up("", 12), *other = made_up("", 20);
    AUTO(mem)
    char *text = xformat("API_KEY=%s\nA=%s\nU=pg://me:%s%%40@h/\nID=%s\n"
                         "DB_PASSWORD=postgres\nTOKEN=your-token-here\nPIN=1234\n"
                         "KEY=-----BEGIN PRIVATE KEY-----\n",
                         named, vendor, in_url, other);
    AUTO(mem) char *decoded = xformat("%s@", in_url);
    AUTO(secret_verdict) struct secret_verdict verdict = { 0 }, broken = { 0 };
    judge(".env", text, strlen(text), &verdict);
    assert_true(strings_has(&verdict.known, named) && strings_has(&verdict.known, vendor) &&
                strings_has(&verdict.known, decoded));
    assert_int_equal(verdict.known.count, 4);

    AUTO(mem) char *unparsed = xformat("{\"password\": \"%s\", oops", named);
    judge(".docker/config.json", unparsed, strlen(unparsed), &broken);
    assert_true(broken.action == SECRET_HIDE && strings_has(&broken.known, named));
}

static struct secret_known *know(char *value)
{
    return secret_known_new(&test_key, &(struct strings){ &value, 1 });
}

static void a_known_value_is_replaced_across_chunks(UNUSED void **state)
{
    AUTO(mem) char *value = made_up("", 16), *standin = placeholder(&test_key, value);
    AUTO(secret_known) struct secret_known *known = know(value);
    AUTO(mem) char *wanted = xformat("%100s%s,%s%100s", "", standin, standin, "");
    for (size_t cut = 0; cut <= strlen(wanted); cut++) {
        AUTO(mem) char *text = xformat("%100s%s,%s%100s", "", value, value, "");
        size_t count = 0, done = secret_known_replace(known, text, cut, false, true, &count);
        secret_known_replace(known, text + done, strlen(text) - done, true, true, &count);
        assert_string_equal(text, wanted);
        assert_int_equal(count, 2);
    }
    assert_true(secret_known_placeholder_found(known, wanted, strlen(wanted)));
    assert_false(secret_known_found(known, wanted, strlen(wanted)));
}

static void a_short_known_value_is_replaced_only_as_a_quoted_word(UNUSED void **state)
{
    static const struct {
        const char *text;
        bool own, replaced;
    } rows[] = {
        { "a = \"%s\";", true, true },
        { "f('%s')", true, true },
        { "\"{\\\"a\\\": \\\"%s\\\"}\"", true, true },
        { "a = \"%s\";", false, false },
        { "a %s b", true, false },
        { "\"%ss\"", true, false },
        { "\"a %s\"", true, false },
    };
    for (size_t len = SECRET_REDACT_MIN - 1; len < SECRET_REPLACE_MIN; len++) {
        AUTO(mem) char *value = made_up("", len), *standin = placeholder(&test_key, value);
        AUTO(secret_known) struct secret_known *known = know(value);
        for (size_t i = 0; i < COUNT(rows); i++) {
            bool replaced = rows[i].replaced && len >= SECRET_REDACT_MIN;
            AUTO(mem) char *wanted = xformat(rows[i].text, replaced ? standin : value);
            for (size_t cut = 0; cut <= strlen(wanted); cut++) {
                AUTO(mem) char *text = xformat(rows[i].text, value);
                size_t count = 0,
                       done = secret_known_replace(known, text, cut, false, rows[i].own, &count);
                secret_known_replace(known, text + done, strlen(text) - done, true, rows[i].own,
                                     &count);
                assert_string_equal(text, wanted);
                assert_int_equal(count, replaced);
            }
        }
    }
}

static void a_known_value_is_redacted_in_any_encoding(UNUSED void **state)
{
    AUTO(mem) char *value = made_up("a/\"b ", 8);
    AUTO(secret_known) struct secret_known *known = know(value);
    struct buf forms[9] = { 0 };
    for (int i = 0; i < 3; i++) {
        AUTO(mem) char *shifted = xformat("%*s%s!", i, "", value);
        encode_base64(shifted, strlen(shifted), &forms[i]);
    }
    buf_puts(&forms[3], value);
    text_hex(&forms[4], value, strlen(value));
    buf_printf(&forms[5], "a%%2f%%22b%%20%s", value + 5);
    buf_printf(&forms[6], "a\\/\\u0022b %s", value + 5);
    encoding_write(ENCODING_UTF16_LE, value, strlen(value), &forms[7]);
    encoding_write(ENCODING_UTF16_BE, value, strlen(value), &forms[8]);
    for (struct buf *form = forms; form < forms + COUNT(forms); form++) {
        assert_true(secret_known_redact(known, form));
        assert_non_null(memmem(form->data, form->len, SECRET_REDACTED, strlen(SECRET_REDACTED)));
        assert_false(secret_known_found(known, form->data, form->len));
        buf_drop(form);
    }
}

static void a_command_line_loses_its_credentials(UNUSED void **state)
{
    static const char *const lines[][2] = {
        { "curl -u me:pw https://h/", "curl -u me:[redacted] https://h/" },
        { "git clone https://me:pw@h/r", "git clone https://me:[redacted]@h/r" },
        { "env API_KEY=abc make -j2 CC=gcc", "env API_KEY=[redacted] make -j2 CC=gcc" },
        { "tool --token abc --password=d e", "tool --token [redacted] --password=[redacted] e" },
        { "curl -H 'Authorization: Bearer a' h", "curl -H 'Authorization: Bearer [redacted]' h" },
        { "npm install left-pad", "npm install left-pad" },
    };
    for (size_t i = 0; i < COUNT(lines); i++) {
        AUTO(buf) struct buf text = { 0 };
        buf_puts(&text, lines[i][0]);
        secret_redact_command(NULL, &text);
        assert_string_equal(text.data, lines[i][1]);
    }
}

static void a_setting_of_git_loses_its_credentials(UNUSED void **state)
{
    AUTO(mem) char *value = made_up("", 20), *standin = placeholder(&test_key, value);
    static const char *const settings[][2] = {
        { "remote.origin.url", "https://me:%s@h/r.git" },
        { "http.extraheader", "Authorization: Bearer %s" },
        { "sendemail.smtppass", "%s" },
        { "credential.helper", "!f() { echo password=%s ; }; f" },
    };
    for (size_t i = 0; i < COUNT(settings); i++) {
        AUTO(mem) char *real = xformat(settings[i][1], value);
        AUTO(mem) char *wanted = xformat(settings[i][1], standin);
        AUTO(buf) struct buf out = { 0 };
        AUTO(strings) struct strings known = { 0 };
        assert_true(secret_mask_setting(&test_key, settings[i][0], real, &out, &known));
        assert_string_equal(out.data, wanted);
        assert_true(strings_has(&known, value));
    }
    AUTO(buf) struct buf out = { 0 };
    assert_false(secret_mask_setting(&test_key, "remote.origin.url", "ssh://git@h/r", &out, NULL));
}

static void a_value_is_read_by_name(UNUSED void **state)
{
    static const char *const files[][2] = {
        { "/a/.env", "KEY=old\nKEY=\"a\\\"b\"\n" },
        { "keys.json", "{\"api\": {\"KEY\": \"a\\\"b\"}}" },
        { "/home/.aws/credentials", "[default]\nKEY = a\"b\n" },
    };
    for (size_t i = 0; i < COUNT(files); i++) {
        AUTO(buf) struct buf text = { 0 }, value = { 0 }, shown = { 0 };
        buf_puts(&text, files[i][1]);
        assert_ok(secret_file_value(&test_key, files[i][0], &text, "KEY", &value, &shown));
        assert_string_equal(value.data, "a\"b");
        assert_string_not_equal(shown.data, value.data);
        assert_int_equal(secret_file_value(&test_key, files[i][0], &text, "EY", &value, &shown),
                         -ENOENT);
    }
}

static void likely_secrets_are_found_by_their_form(UNUSED void **state)
{
    AUTO(mem) char *token = made_up("ghp_", 36), *body = made_up("", 64);
    AUTO(mem)
    char *text = xformat("\xff ghp_short x%s '%s'\n-----%s PRIVATE KEY-----\\n%s", token, token,
                         "BEGIN", body);
    AUTO(vec) struct vendor_tokens found = { 0 };
    vendor_tokens_find(text, strlen(text), &found);
    assert_int_equal(found.count, 2);
    assert_string_equal(found.items[0].kind, "GitHub token");
    assert_int_equal(found.items[0].start, strchr(text, '\'') + 1 - text);
    assert_string_equal(found.items[1].kind, "private key");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_placeholder_keeps_prefix_length_and_alphabet),
        cmocka_unit_test(a_placeholder_depends_on_key_and_value_alone),
        cmocka_unit_test(a_base64_login_stays_one),
        cmocka_unit_test(only_real_secrets_are_known),
        cmocka_unit_test(a_known_value_is_replaced_across_chunks),
        cmocka_unit_test(a_short_known_value_is_replaced_only_as_a_quoted_word),
        cmocka_unit_test(a_known_value_is_redacted_in_any_encoding),
        cmocka_unit_test(a_command_line_loses_its_credentials),
        cmocka_unit_test(a_setting_of_git_loses_its_credentials),
        cmocka_unit_test(a_value_is_read_by_name),
        cmocka_unit_test(likely_secrets_are_found_by_their_form),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
