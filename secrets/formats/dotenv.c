/* dotenv has no standard. Where node's dotenv, python-dotenv, docker compose, godotenv and the
 * shell disagree, whatever any of them takes for a value is masked. */
#include "secrets/formats/format.h"

struct scanner {
    struct document *doc;
    size_t wrapped; /* how much unpadded base64 ends the line before */
    bool after_stray;
};

static bool is_name_byte(char c)
{
    return is_identifier(c) || c == '.' || c == '-' || (unsigned char)c >= 0x80;
}

static bool ends_line(const struct document *doc, size_t at)
{
    at = document_skip(doc, at, is_blank);
    return at == doc->len || is_break(doc->text[at]) || doc->text[at] == '#';
}

static size_t next_comment(const struct document *doc, size_t at, size_t end)
{
    while (at < end && !(doc->text[at] == '#' && is_blank(doc->text[at - 1])))
        at++;
    return at;
}

/* godotenv cuts a value at the last " #", so those before it may be value too. */
static void scan_comments(struct document *doc, const char *name, size_t at, size_t end)
{
    doc->escapes = false;
    for (size_t next; at < end; at = next) {
        next = next_comment(doc, at + 1, end);
        struct range text = document_trim(doc, at + 1, next);
        if (next == end && name)
            sweep_comment(doc, text);
        else if (document_field(doc, FIELD_COMMENT, "", text, text))
            value_mask(doc, "", text, EXPOSE_LISTED);
        name = "";
    }
}

static void mask_setting(struct document *doc, const char *name, struct range value)
{
    if (!json_mask_setting(doc, name, value))
        value_mask(doc, name, value, EXPOSE_LISTED);
}

/* In single quotes the shell takes no escapes: 'C:\dir\' is whole. */
static size_t closing_quote(const struct document *doc, size_t open)
{
    size_t first = document_closing(doc, open, doc->len, false);
    size_t close = document_closing(doc, open, doc->len, true);
    if (doc->text[open] == '"' || first == close || !ends_line(doc, first + 1))
        return close;
    return close < doc->len && ends_line(doc, close + 1) ? close : first;
}

static size_t scan_quoted(struct document *doc, const char *name, size_t open)
{
    size_t close = closing_quote(doc, open);
    if (close == doc->len)
        return document_fail(doc, open, "a quote is never closed");
    size_t end = document_joined_end(doc, close), comment = next_comment(doc, close + 1, end);
    struct range inner = { open + 1, close }, rest = document_trim(doc, close + 1, comment);
    if (!range_len(rest) || doc->text[rest.start] == '#') {
        comment = document_skip(doc, close + 1, is_blank);
        rest = (struct range){ close + 1, close + 1 };
    } else if (memchr(doc->text + rest.start, doc->text[open], end - rest.start)) {
        /* Quotes inside quotes: to node, the value runs to the last one. */
        const char *last = memrchr(doc->text + rest.start, doc->text[open], end - rest.start);
        comment = next_comment(doc, last - doc->text, end);
        rest = document_trim(doc, close + 1, comment);
    }
    doc->escapes = doc->text[open] == '"';
    if (!document_field(doc, FIELD_KEYED, name, (struct range){ open, rest.end }, inner))
        return doc->len;
    bool is_json = range_len(rest) && doc->text[rest.end - 1] == doc->text[open] &&
                   json_mask_setting(doc, name, (struct range){ open + 1, rest.end - 1 });
    if (!is_json)
        mask_setting(doc, name, inner);
    doc->escapes = false;
    if (range_len(rest) && !is_json)
        value_hide(doc, rest, name_secrecy(name, strlen(name)) ? SPAN_KNOWN : 0);
    if (comment < end)
        sweep_comment(doc, (struct range){ comment + 1, end });
    return end;
}

static size_t scan_value(struct scanner *s, const char *name, size_t after_sign)
{
    struct document *doc = s->doc;
    size_t at = document_skip(doc, after_sign, is_blank), next = document_skip(doc, at, is_space);
    if (is_quote(doc->text[next])) /* node reads on past a line break to find one */
        return scan_quoted(doc, name, next);
    size_t end = document_joined_end(doc, at), comment = next_comment(doc, at, end);
    struct range value = document_trim(doc, at, comment);
    if (!document_field(doc, FIELD_KEYED, name, value, value))
        return doc->len;
    mask_setting(doc, name, value);
    /* To compose, a comment that stands in the value's place is the value. */
    scan_comments(doc, range_len(value) ? name : NULL, comment, end);
    if (value.end == end && word_all(doc->text + at, end - at, is_base64))
        s->wrapped = end - at;
    return end;
}

/* The last line of wrapped base64 reads as a key with no value. */
static bool is_base64_tail(const struct scanner *s, struct range name, size_t sign)
{
    const struct document *doc = s->doc;
    const char *text = doc->text + name.start;
    size_t len = range_len(name);
    bool twice = doc->text[sign + 1] == '=';
    if (sign != name.end || !ends_line(doc, sign + 1 + twice))
        return false;
    if (twice || word_is_token(text, len))
        return true;
    bool one_case = word_all(text, len, is_upper) || word_all(text, len, is_lower);
    if (!word_all(text, len, is_alnum) || (one_case && len > 3))
        return false;
    return s->after_stray || (s->wrapped >= 16 && (s->wrapped + len + 1) % 4 == 0);
}

static size_t scan_stray(struct scanner *s, size_t at)
{
    struct document *doc = s->doc;
    size_t end = document_joined_end(doc, at);
    struct range line = document_trim(doc, at, end);
    const char *text = doc->text + at;
    size_t len = range_len(line);
    /* A bare name takes its value from the environment. */
    bool bare = word_only(text, len, UPPER DIGITS "_") && memchr(text, '_', len) &&
                !word_is_token(text, len);
    bool shell = len == 6 && (memcmp(text, "set -a", 6) == 0 || memcmp(text, "set +a", 6) == 0);
    /* "source other.env" or a heading, unless it could be the rest of a masked value. */
    bool follows_secret = (doc->spans.count && doc->fields.count &&
                           doc->spans.items[doc->spans.count - 1].end >
                               doc->fields.items[doc->fields.count - 1].whole.start);
    bool remark = !follows_secret && !memchr(text, '=', len) &&
                  (memchr(text, ' ', len) || *text == '[') && !name_secrecy(text, len) &&
                  doc->policy == POLICY_EVIDENCE && shape_is_harmless(text, len);
    if (remark)
        document_field(doc, FIELD_STRAY, "", line, line);
    if (bare || shell || remark)
        return end;
    value_stray(doc, line);
    s->after_stray = true;
    return end;
}

static size_t scan_line(struct scanner *s, size_t start)
{
    struct document *doc = s->doc;
    struct scanner before = *s;
    *s = (struct scanner){ doc };
    doc->escapes = false;
    if (doc->text[start] == '#') {
        size_t end = document_line_end(doc, start);
        sweep_comment(doc, (struct range){ start + 1, end });
        return end;
    }
    struct range name = { start, document_skip(doc, start, is_name_byte) };
    size_t sign = document_skip(doc, name.end, is_blank);
    if (doc->text[start] == '\'') { /* python-dotenv takes a name in quotes */
        struct range quoted = { start + 1, document_skip(doc, start + 1, is_name_byte) };
        if (doc->text[quoted.end] == '\'') {
            name = quoted;
            sign = document_skip(doc, name.end + 1, is_blank);
        }
    }
    bool exported = document_is(doc, name, "export") && is_name_byte(doc->text[sign]);
    if (exported) {
        name = (struct range){ sign, document_skip(doc, sign, is_name_byte) };
        sign = document_skip(doc, name.end, is_blank);
    }
    const char *text = doc->text + name.start;
    size_t len = range_len(name);
    if (exported && !word_is_token(text, len) && document_line_end(doc, sign) == sign)
        return sign;
    bool colon = doc->text[sign] == ':' && !word_is_token(text, len) &&
                 (is_space(doc->text[sign + 1]) || word_only(text, len, UPPER DIGITS "_"));
    bool equals = doc->text[sign] == '=' && !is_base64_tail(&before, name, sign);
    if (!len || !(colon || equals))
        return scan_stray(s, start);
    AUTO(mem) char *key = document_copy(doc, name);
    return scan_value(s, key, sign + 1);
}

void scan_dotenv(struct document *doc, UNUSED const struct format *format)
{
    struct scanner scanner = { doc };
    for (size_t at = 0; (at = document_skip(doc, at, is_space)) < doc->len;)
        at = scan_line(&scanner, at);
}
