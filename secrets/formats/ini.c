/* INI as npm, Python's configparser and git read it. They disagree on comments after a value and on
 * continued lines, so whatever any of them takes for part of a secret is masked. */
#include "secrets/formats/format.h"

struct scanner {
    struct document *doc;
    const struct format *format;
    struct buf name; /* "section.key", of the last key */
    size_t section_len, key_start;
    size_t indent; /* of the last key; SIZE_MAX if its section has had none */
    enum exposure exposure;
    bool secret;
};

static bool is_format(const struct scanner *s, enum format_id id)
{
    return s->format == &secret_formats[id];
}

static size_t scan_section(struct scanner *s, struct range line)
{
    struct document *doc = s->doc;
    size_t close = line.start;
    while (close < line.end && doc->text[close] != ']')
        close =
            doc->text[close] == '"' ? document_closing(doc, close, line.end, true) + 1 : close + 1;
    if (close >= line.end)
        return document_fail(doc, line.start, "a section's bracket is never closed");
    if (doc->text[document_skip(doc, close + 1, is_blank)] == '[')
        return document_fail(doc, line.start, "a line has two sections");
    struct range name = document_trim(doc, line.start + 1, close);
    sweep_label(doc, name);
    buf_resize(&s->name, 0);
    buf_printf(&s->name, "%.*s.", (int)range_len(name), doc->text + name.start);
    s->section_len = s->name.len;
    s->indent = SIZE_MAX;
    s->secret = false;
    return close + 1;
}

static size_t comment_start(const struct document *doc, size_t at, size_t end)
{
    while (at < end && !(is_among(doc->text[at], "#;") && is_blank(doc->text[at - 1])))
        at++;
    return at;
}

/* To configparser, what looks like a comment is more of the value. */
static void scan_rest(struct scanner *s, struct range rest)
{
    struct document *doc = s->doc;
    if (!range_len(rest))
        return;
    bool comment = is_among(doc->text[rest.start], "#;");
    rest = document_trim(doc, rest.start + comment, rest.end);
    if (s->secret || (!comment && s->exposure >= EXPOSE_LISTED))
        value_hide(doc, rest, 0);
    else if (s->exposure >= EXPOSE_LISTED)
        value_mask(doc, "", rest, s->exposure);
    else
        sweep(doc, rest, comment ? SWEEP_COMMENT : SWEEP_TEXT);
}

static void scan_value(struct scanner *s, enum field_kind kind, struct range whole)
{
    struct document *doc = s->doc;
    const char *key = s->name.data + s->key_start;
    size_t close = range_len(whole) && is_among(doc->text[whole.start], "\"'")
                       ? document_closing(doc, whole.start, whole.end, true)
                       : whole.end;
    size_t after = close < whole.end ? close + 1 : comment_start(doc, whole.start, whole.end);
    struct range inner = close < whole.end ? (struct range){ whole.start + 1, close }
                                           : document_trim(doc, whole.start, after);
    doc->escapes = close < whole.end && doc->text[close] == '"';
    if (!document_field(doc, kind, s->name.data, whole, inner))
        return;
    const char *colon = memchr(doc->text + inner.start, ':', range_len(inner));
    if (colon && strcasecmp(key, "extraHeader") == 0)
        inner = document_trim(doc, colon + 1 - doc->text, inner.end);
    value_mask(doc, key, inner, s->exposure);
    doc->escapes = false;
    scan_rest(s, document_trim(doc, after, whole.end));
}

/* Where the key ends, or the end of the line if it has none. npm's keys have colons in them. */
static size_t find_sign(const struct scanner *s, struct range line)
{
    const struct document *doc = s->doc;
    if (url_scheme(doc, line.start, line.end) && !is_format(s, FORMAT_NPMRC))
        return line.end;
    size_t at = line.start;
    while (at < line.end && doc->text[at] != '=' &&
           (doc->text[at] != ':' || (is_format(s, FORMAT_NPMRC) && !is_blank(doc->text[at + 1]))))
        at++;
    struct range key = document_trim(doc, line.start, at);
    const char *text = doc->text + key.start;
    /* Base64's padding is no sign, and `password a=b` has none. */
    bool padding = at + 1 >= line.end || (at + 2 == line.end && doc->text[at + 1] == '=');
    size_t first = strcspn(text, " \t\r\n=");
    if (!range_len(key) || (first < range_len(key) && name_secrecy(text, first)) ||
        (padding && word_is_token(text, range_len(key))) ||
        (s->secret && at + 2 == line.end && padding))
        return line.end;
    return at;
}

static size_t scan_pair(struct scanner *s, struct range line, size_t sign)
{
    struct document *doc = s->doc;
    struct range key = document_trim(doc, line.start, sign);
    sweep_label(doc, key);
    buf_resize(&s->name, s->section_len);
    buf_add(&s->name, doc->text + key.start, range_len(key));
    const char *colon = strrchr(s->name.data + s->section_len, ':');
    s->key_start = colon ? (size_t)(colon + 1 - s->name.data) : s->section_len;
    struct secret_place place = { s->name.data, s->name.data + s->key_start };
    s->exposure = format_exposure(s->format, doc, &place);
    s->secret =
        s->exposure == EXPOSE_NOTHING ||
        (s->exposure == EXPOSE_LISTED && name_secrecy(place.key, strlen(place.key)) == NAME_SECRET);
    bool joins = is_format(s, FORMAT_GITCONFIG) || doc->everything;
    size_t end = joins ? document_joined_end(doc, sign) : line.end;
    scan_value(s, FIELD_KEYED, document_trim(doc, sign + 1, end));
    return end;
}

/* A key that stands alone is a flag, unless it may be the rest of a secret. */
static void scan_stray(const struct scanner *s, struct range line)
{
    struct document *doc = s->doc;
    const char *text = doc->text + line.start;
    bool flag = word_only(text, range_len(line), LOWER UPPER "-_") &&
                !word_is_token(text, range_len(line)) && !doc->everything &&
                (!s->secret || document_is(doc, line, "always-auth"));
    if (!flag)
        value_stray(doc, line);
}

static size_t scan_line(struct scanner *s, size_t at, size_t indent)
{
    struct document *doc = s->doc;
    struct range line = document_trim(doc, at, document_line_end(doc, at));
    doc->escapes = false;
    if (is_among(doc->text[at], "#;")) {
        sweep_comment(doc, (struct range){ at + 1, line.end });
        return line.end;
    }
    bool continued = is_format(s, FORMAT_INI) && s->indent < indent;
    if (doc->text[at] == '[' && !(continued && s->secret))
        return scan_section(s, line);
    size_t sign = find_sign(s, line);
    if (continued && (s->secret || sign == line.end)) {
        scan_value(s, FIELD_ITEM, line);
    } else if (sign == line.end) {
        scan_stray(s, line);
    } else {
        s->indent = indent;
        return scan_pair(s, line, sign);
    }
    return line.end;
}

void scan_ini(struct document *doc, const struct format *format)
{
    struct scanner s = { doc, format, .indent = SIZE_MAX };
    for (size_t at = 0; (at = document_skip(doc, at, is_space)) < doc->len;) {
        size_t indent = 0;
        while (indent < at && is_blank(doc->text[at - 1 - indent]))
            indent++;
        at = scan_line(&s, at, indent);
    }
    buf_drop(&s.name);
}
