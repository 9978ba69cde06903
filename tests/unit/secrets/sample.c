#include "tests/unit/secrets/sample.h"

const struct secret_key test_key = { { 7 } };

struct secret_rules *rules_with(const char *const *settings)
{
    struct secret_rules *rules = secret_rules_new();
    for (; *settings; settings++) {
        bool committed = **settings == '.';
        const char *name = *settings + committed, *sign = strchr(name, '=');
        AUTO(mem) char *key = xformat("wsfs.%.*s", (int)(sign - name), name);
        assert_ok(secret_rules_configure(
            rules, committed ? SECRET_FROM_REPOSITORY : SECRET_FROM_USER, key, sign + 1));
    }
    return rules;
}

struct secret_rules *released_rules(void)
{
    static const char encoded[] = "0123456789abcdef\0"
                                  "1any*";
    struct secret_rules *rules = NULL;
    assert_ok(secret_rules_decode(encoded, sizeof encoded, &rules));
    return rules;
}

void judge(const char *path, const char *data, size_t len, struct secret_verdict *out)
{
    AUTO(secret_rules) struct secret_rules *rules = RULES("mask=any*");
    secret_judge(rules, &test_key, path, 0, data, len, out);
}

char *made_up(const char *prefix, size_t len)
{
    static const char alphabet[] = "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789";
    static unsigned seed = 1;
    struct buf text = { 0 };
    buf_puts(&text, prefix);
    while (len--)
        buf_putc(&text, alphabet[rand_r(&seed) % (sizeof alphabet - 1)]);
    return buf_take(&text);
}

void fill_in(const char *text, char *const values[2], bool real, struct buf *out)
{
    for (buf_puts(out, ""); *text; text++) {
        if (!strchr("@%", *text) || (text[1] != '1' && text[1] != '2')) {
            buf_putc(out, *text);
            continue;
        }
        const char *value = values[text[1] - '1'];
        if (real && *text == '@')
            buf_puts(out, value);
        else
            secret_placeholder(&test_key, value, strlen(value), out);
        text++;
    }
}
