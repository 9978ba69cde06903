#include "secrets/formats/pairs.h"

#include "secrets/formats/format.h"
#include "secrets/judge/names.h"
#include "util/text.h"

enum {
    /* Bounds each look ahead or back, which would otherwise be quadratic. */
    STRING_MAX = 16 << 10,
    LEAD_MAX = 200,
};

#define XML_QUOTE "&quot;"

static char byte_at(const struct pair_reader *r, size_t at)
{
    return at >= r->text.start && at < r->text.end ? r->doc->text[at] : '\0';
}

static bool has(const struct pair_reader *r, size_t at, const char *start)
{
    return at + strlen(start) <= r->text.end && text_starts(r->doc->text + at, start);
}

static size_t skip(const struct pair_reader *r, size_t at, bool (*test)(char))
{
    while (at < r->text.end && test(r->doc->text[at]))
        at++;
    return at;
}

static size_t until(const struct pair_reader *r, size_t at, const char *set)
{
    while (at < r->text.end && !is_break(r->doc->text[at]) && !strchr(set, r->doc->text[at]))
        at++;
    return at;
}

static bool is_key_byte(char c)
{
    return is_identifier(c) || c == '.' || c == '-' || (uint8_t)c >= 0x80;
}

/* Where the text before `at` ends, less blanks. */
static size_t back(const struct pair_reader *r, size_t at)
{
    for (size_t left = LEAD_MAX; left && is_blank(byte_at(r, at - 1)); left--)
        at--;
    return at;
}

static struct range word_before(const struct pair_reader *r, size_t at)
{
    struct range word = { back(r, at), back(r, at) };
    while (range_len(word) < LEAD_MAX && is_identifier(byte_at(r, word.start - 1)))
        word.start--;
    return word;
}

static bool begins_line(const struct pair_reader *r, size_t at)
{
    struct range lead = word_before(r, at);
    if (document_is(r->doc, lead, "export set setenv env arg local readonly"))
        at = lead.start;
    for (size_t left = LEAD_MAX; left && is_among(byte_at(r, at - 1), " \t#;-/@$"); left--)
        at--;
    return at == r->text.start || is_break(byte_at(r, at - 1));
}

/* Reads the string at `open`, which inside another string has escaped quotes. */
static bool read_string(const struct pair_reader *r, size_t open, struct key_pair *out)
{
    const char *text = r->doc->text;
    size_t size = has(r, open, XML_QUOTE)                             ? strlen(XML_QUOTE)
                  : has(r, open, "\"\"\"") || has(r, open, "'''")     ? 3
                  : r->syntax == PAIRS_INLINE && has(r, open, "\\\"") ? 2
                                                                      : 1;
    if (size == 1 && !is_quote(byte_at(r, open)))
        return false;
    for (size_t at = open + size; at + size <= MIN(r->text.end, open + STRING_MAX); at++) {
        if (memcmp(text + at, text + open, size) == 0) {
            out->whole = (struct range){ open, at + size };
            out->inner = (struct range){ open + size, at };
            return true;
        }
        if (is_break(text[at]) && size != 3)
            break;
        at += text[at] == '\\';
    }
    return false;
}

/* define('KEY', 'value'), and getenv('KEY', 'fallback'). */
static bool is_first_argument(const struct pair_reader *r, size_t key)
{
    size_t open = back(r, key);
    return byte_at(r, open - 1) == '(' &&
           document_is(r->doc, word_before(r, open - 1),
                       "define env getenv get_env put_env setenv get fetch set setdefault config "
                       "ini_set setProperty str");
}

/* Where the value begins, or 0 if no sign assigns one. */
static size_t read_sign(const struct pair_reader *r, struct range key, bool quoted)
{
    static const char *const fallbacks[] = { "||=", "||", "??", "?:", "or " };
    size_t at = skip(r, key.end, is_blank);
    bool closed = quoted && is_among(byte_at(r, at), "])");
    if (closed)
        at = skip(r, at + 1, is_blank);
    for (size_t i = 0; r->syntax == PAIRS_CODE && i < COUNT(fallbacks); i++)
        if (has(r, at, fallbacks[i]))
            return at + strlen(fallbacks[i]);
    if (has(r, at, "=>") || has(r, at, ":="))
        return at + 2;
    if (has(r, at, "==") || has(r, at, "::") || has(r, at, "://"))
        return 0;
    if (byte_at(r, at) == ',')
        return quoted && !closed && is_first_argument(r, key.start) ? at + 1 : 0;
    if (byte_at(r, at) != ':')
        return byte_at(r, at) == '=' ? at + 1 : 0;
    if (r->syntax != PAIRS_CODE)
        return at + 1;
    if (byte_at(r, back(r, key.start) - 1) == '?')
        return 0;
    size_t type = skip(r, skip(r, skip(r, at + 1, is_blank), is_identifier), is_blank);
    return byte_at(r, type) == '=' ? type + 1 : at + 1;
}

/* In XML, the ';' that ends an entity ends no value. */
static size_t until_past_entities(const struct pair_reader *r, size_t at, const char *set)
{
    for (size_t start = at; (at = until(r, at, set)) > start && byte_at(r, at) == ';';
         start = ++at) {
        struct range name = word_before(r, at);
        size_t sign = name.start - 1 - (byte_at(r, name.start - 1) == '#');
        if (sign < start || has(r, sign, XML_QUOTE))
            return sign < start ? at : sign;
        if (!has(r, sign, "&#") &&
            !(has(r, sign, "&") && document_is(r->doc, name, "amp lt gt apos")))
            break;
    }
    return at;
}

static size_t bare_end(const struct pair_reader *r, struct range key, size_t at)
{
    bool in_query = key.start >= strlen("&amp;") && has(r, key.start - strlen("&amp;"), "&amp;");
    char before = in_query ? '&' : byte_at(r, back(r, key.start) - 1);
    bool variable = word_only(r->doc->text + key.start, range_len(key), UPPER DIGITS "_") ||
                    (key.start == r->text.start && byte_at(r, key.start) != '-' &&
                     until(r, at, "=;") == r->text.end);
    if (is_quote(byte_at(r, key.start)) || is_quote(byte_at(r, key.end)))
        return until(r, at, ",;}] \t\"'\\");
    if (begins_line(r, key.start) && (r->syntax == PAIRS_LINES || variable)) {
        size_t end = at;
        while ((end = until(r, end, "#\\")) < r->text.end && !is_break(byte_at(r, end)) &&
               !(byte_at(r, end) == '#' && is_blank(byte_at(r, end - 1)) &&
                 is_blank(byte_at(r, end + 1))))
            end += has(r, end, "\\\r\n") ? 3 : byte_at(r, end) == '\\' ? 2 : 1;
        end = back(r, MIN(end, r->text.end));
        /* What ends a statement, or an entry, is no part of a flag or a number. */
        struct range word = { at, MAX(at + 1, end) - 1 };
        bool is_literal = document_is(r->doc, word, "true false null") ||
                          word_all(r->doc->text + at, range_len(word), is_digit);
        return MAX(at, end - (is_literal && is_among(byte_at(r, end - 1), ",;")));
    }
    return until_past_entities(r, at,
                               before == ';'            ? ";\"'"
                               : is_among(before, "?&") ? "& \t\"'<"
                               : is_among(before, ",{") ? ",} \t\"'"
                                                        : "; \t\"'<");
}

static bool read_value(struct pair_reader *r, struct range key, size_t at, struct key_pair *out)
{
    bool code = r->syntax == PAIRS_CODE;
    at = skip(r, at, code ? is_space : is_blank);
    while (has(r, at, NO_BREAK_SPACE))
        at = skip(r, at + strlen(NO_BREAK_SPACE), is_blank);
    if (code && byte_at(r, at) == '(')
        at = skip(r, at + 1, is_space);
    if (code && is_among(byte_at(r, at), "bruf") && is_quote(byte_at(r, at + 1)))
        at++;
    bool opens_list = byte_at(r, at) == '[' && (code || is_quote(byte_at(r, at + 1)));
    if (opens_list)
        r->list_key = out->key;
    if (read_string(r, at, out) && (code || !is_alnum(byte_at(r, out->whole.end))))
        return true;
    if (code || opens_list)
        return false;
    if (byte_at(r, at) == '{' && is_among(byte_at(r, at + 1), "\"' \r\n"))
        return false;
    out->whole = document_trim(r->doc, at, bare_end(r, key, at));
    out->inner = out->whole;
    out->inner.start += range_len(out->inner) && is_quote(byte_at(r, at));
    return range_len(out->inner) > 0;
}

/* <key>value</key> */
static bool read_element(const struct pair_reader *r, struct range key, struct key_pair *out)
{
    size_t close = until(r, key.end, "<>"), end = until(r, close + 1, "<");
    if (byte_at(r, close) != '>' || !has(r, end, "</"))
        return false;
    out->whole = out->inner = document_trim(r->doc, close + 1, end);
    return range_len(out->inner) > 0;
}

/* `password hunter2` alone on its line, and `--password hunter2` anywhere. */
static bool read_spaced(const struct pair_reader *r, struct range key, struct key_pair *out)
{
    size_t at = skip(r, key.end, is_blank);
    bool option = has(r, key.start, "--") && byte_at(r, at) != '-';
    if (at == key.end || !(option || (r->syntax == PAIRS_LINES && begins_line(r, key.start))))
        return false;
    if (!read_string(r, at, out))
        out->whole = out->inner = (struct range){ at, until(r, at, " \t\"'") };
    size_t after = skip(r, out->whole.end, is_blank), line = back(r, key.start);
    bool prose = is_among(byte_at(r, line - 1), "#;/") && out->whole.start == out->inner.start;
    return range_len(out->inner) && byte_at(r, at) != '{' &&
           (option || (!prose && (after == r->text.end || is_among(byte_at(r, after), "\r\n#"))));
}

static bool read_after_word(struct pair_reader *r, struct key_pair *out)
{
    struct range key = out->key = (struct range){ r->at, skip(r, r->at, is_key_byte) };
    size_t quote = r->syntax != PAIRS_INLINE ? 0
                   : has(r, key.end, "\\\"") ? 2
                                             : is_quote(byte_at(r, key.end));
    size_t at = read_sign(r, (struct range){ key.start, key.end + quote }, false);
    r->at = key.end;
    if (range_len(key) > DOCUMENT_NAME_MAX)
        return false;
    if (at)
        return read_value(r, key, at, out);
    if (r->syntax == PAIRS_CODE)
        return false;
    return byte_at(r, key.start - 1) == '<' ? read_element(r, key, out) : read_spaced(r, key, out);
}

static bool read_after_quote(struct pair_reader *r, struct key_pair *out)
{
    if (!read_string(r, r->at++, out))
        return false;
    struct key_pair string = *out;
    size_t at = range_len(string.inner) <= DOCUMENT_NAME_MAX ? read_sign(r, string.whole, true) : 0;
    r->at = string.whole.end;
    out->key = at ? string.inner : r->list_key;
    out->in_list = !at;
    return !at || read_value(r, string.whole, at, out);
}

bool pair_next(struct pair_reader *r, struct key_pair *out)
{
    while (r->at < r->text.end) {
        char c = byte_at(r, r->at);
        bool found = false;
        *out = (struct key_pair){ 0 };
        if (is_key_byte(c)) {
            found = read_after_word(r, out);
        } else if (is_quote(c) && r->syntax != PAIRS_INLINE &&
                   (r->syntax == PAIRS_CODE || !is_alnum(byte_at(r, r->at - 1)))) {
            found = read_after_quote(r, out);
        } else {
            if (c == ']' || c == '{')
                r->list_key = (struct range){ 0 };
            r->at += 1 + (c == '\\');
        }
        if (found) {
            r->at = out->whole.end;
            return true;
        }
    }
    return false;
}

static void scan(struct document *doc, enum pair_syntax syntax)
{
    struct pair_reader reader = { doc, syntax, { 0, doc->len } };
    size_t done = 0;
    for (struct key_pair pair; !doc->fault && pair_next(&reader, &pair); done = pair.whole.end) {
        AUTO(mem) char *name = document_copy(doc, pair.key);
        /* A long file is not given up for its ordinary settings. */
        if (doc->policy == POLICY_FIELDS && doc->fields.count > DOCUMENT_FIELDS_MAX / 2 &&
            !key_classify(name, strlen(name)))
            continue;
        doc->escapes = false;
        sweep_between(doc, (struct range){ done, pair.whole.start });
        doc->escapes = pair.whole.end > pair.inner.end;
        if (document_field(doc, pair.in_list ? FIELD_ITEM : FIELD_KEYED, name, pair.whole,
                           pair.inner))
            value_mask(doc, name, pair.inner, EXPOSE_LISTED);
    }
    doc->escapes = false;
    sweep_between(doc, (struct range){ done, doc->len });
}

void scan_pairs(struct document *doc, UNUSED const struct format *format)
{
    scan(doc, PAIRS_LINES);
}

void scan_code(struct document *doc, UNUSED const struct format *format)
{
    scan(doc, PAIRS_CODE);
}
