/* Each row of the vendors' table, with tokens that are made from its pattern. */
#include "secrets/vendors/vendors.h"

#include "secrets/rules/words.h"
#include "secrets/vendors/table.h"
#include "tests/unit/secrets/sample.h"
#include "util/text.h"

enum {
    TRIES = 20
};

static unsigned seed = 1;

static size_t between(size_t least, size_t most)
{
    return least + rand_r(&seed) % (most - least + 1);
}

static const char *atom_end(const char *at)
{
    if (*at != '(')
        return *at == '[' ? strchr(at, ']') + 1 : at + 1 + (*at == '\\');
    for (at += strlen("(?:"); *at != ')';)
        at = atom_end(at);
    return at + 1;
}

static void make_sequence(const char *at, struct buf *out);

static void make_atom(const char *at, struct buf *out)
{
    const char *last = atom_end(at) - 1;
    if (*at == '(') {
        const char *chosen = at += strlen("(?:");
        for (size_t seen = 1; at < last; at = atom_end(at))
            if (*at == '|' && between(0, seen++) == 0)
                chosen = at + 1;
        make_sequence(chosen, out);
    } else if (*at == '[') {
        AUTO(buf) struct buf set = { 0 };
        for (at++; at < last; at++) {
            char first = *at;
            at += at[1] == '-' && at + 2 < last ? 2 : 0;
            for (char c = first; c <= *at; c++)
                buf_putc(&set, c);
        }
        buf_putc(out, buf_text(&set)[between(0, set.len - 1)]);
    } else {
        buf_putc(out, *last);
    }
}

static void make_sequence(const char *at, struct buf *out)
{
    while (*at && *at != '|' && *at != ')') {
        const char *atom = at;
        size_t least = 1, most = 1;
        at = atom_end(at);
        if (*at == '?') {
            least = 0;
            at++;
        } else if (*at == '{') {
            char *end;
            most = least = strtoul(at + 1, &end, 10);
            if (*end == ',')
                most = end[1] == '}' ? least + 8 : strtoul(end + 1, NULL, 10);
            at = strchr(at, '}') + 1;
        }
        for (size_t count = between(least, most); count; count--)
            make_atom(atom, out);
    }
}

/* Returns false if the token is passed over, as one that happens to read like words is. */
static bool check_token(const struct secret_rules *rules, const struct vendor_shape *shape)
{
    AUTO(buf) struct buf text = { 0 };
    AUTO(vec) struct vendor_tokens found = { 0 };
    AUTO(secret_verdict) struct secret_verdict verdict = { 0 };
    buf_printf(&text, "%*s\"", (int)between(0, 130), "");
    make_sequence(shape->before ?: "", &text);
    size_t start = text.len;
    buf_puts(&text, shape->prefix);
    make_sequence(shape->rest, &text);
    size_t end = text.len;
    if (text.data[end - 1] == '.') /* which is taken for a full stop */
        text.data[end - 1] = 'a';
    buf_puts(&text, "\";\n");

    vendor_tokens_find(text.data, text.len, &found);
    if (!found.count)
        return false;
    const struct vendor_token *token = found.items;
    if (token->start != start || token->end != end || token->doubtful > shape->doubtful)
        fail_msg("%s is not found whole in %s", shape->kind, text.data);
    secret_judge(rules, &test_key, "a.c", SECRET_SEARCH | SECRET_TRACKED, text.data, text.len,
                 &verdict);
    assert_int_equal(verdict.action, token->doubtful ? SECRET_PASS : SECRET_MASK);
    assert_int_equal(verdict.doubts, token->doubtful);
    if (token->doubtful)
        return true;
    /* A prefix that release 0.1 knew keeps its length. */
    size_t body = start + (word_vendor_prefix(text.data + start, end - start) ?: token->prefix);
    size_t same = 0;
    assert_int_equal(verdict.masked.len, text.len);
    if (memcmp(verdict.masked.data, text.data, shape->before ? start : body) != 0)
        fail_msg("%s loses its prefix in %s", shape->kind, verdict.masked.data);
    assert_string_equal(verdict.masked.data + end, text.data + end);
    for (size_t at = body; at < end; at++)
        same += verdict.masked.data[at] == text.data[at];
    if (same * 2 > end - body)
        fail_msg("%s keeps too much of %s", verdict.masked.data, text.data);
    return true;
}

static void every_shape_is_found_whole_and_masked(UNUSED void **state)
{
    AUTO(secret_rules) struct secret_rules *rules = secret_rules_new();
    size_t all_missed = 0;
    assert_true(vendor_shape_count >= 150);
    for (size_t row = 0; row < vendor_shape_count; row++) {
        size_t missed = 0;
        for (int i = 0; i < TRIES; i++)
            missed += !check_token(rules, &vendor_shapes[row]);
        if (missed)
            /* The body of a doubtful one may be a number and a few letters. */
            if (vendor_shapes[row].doubtful)
                continue;
        if (missed > 2)
            fail_msg("%zu of %d tokens that begin with %s are missed", missed, TRIES,
                     vendor_shapes[row].prefix);
        all_missed += missed;
    }
    assert_in_range(all_missed, 0, vendor_shape_count * TRIES / 500);
}

static void a_token_begins_a_word_or_follows_an_escape(UNUSED void **state)
{
    static const struct {
        const char *text;
        size_t count;
    } rows[] = {
        { "%s", 1 },
        { "a\\n%s", 1 },
        { "a%%3D%s&b", 1 },
        { "\033[0m%s.", 1 },
        { "https://%s@h/", 1 },
        { "x%s", 0 },
        { "%.20s", 0 },
        { "%.20sEXAMPLEEXAMPLEEXAMPLE", 0 },
    };
    AUTO(mem) char *token = made_up("ghp_", 36);
    for (size_t i = 0; i < COUNT(rows); i++) {
        AUTO(mem) char *text = xformat(rows[i].text, token);
        AUTO(vec) struct vendor_tokens found = { 0 };
        vendor_tokens_find(text, strlen(text), &found);
        assert_int_equal(found.count, rows[i].count);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(every_shape_is_found_whole_and_masked),
        cmocka_unit_test(a_token_begins_a_word_or_follows_an_escape),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
