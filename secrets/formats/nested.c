#include "secrets/formats/nested.h"

static bool is_key_byte(char c)
{
    return is_identifier(c) || c == '-' || (unsigned char)c >= 0x80;
}

/* Sets doc->escapes for it, too. */
static struct range quoted(struct document *doc, size_t open)
{
    doc->escapes = doc->text[open] == '"';
    for (size_t at = open + 1; at < doc->len && !is_break(doc->text[at]); at++) {
        if (doc->text[at] == doc->text[open])
            return (struct range){ open + 1, at };
        at += doc->escapes && doc->text[at] == '\\' && !is_break(doc->text[at + 1]);
    }
    document_fail(doc, open, "a quote is never closed");
    return (struct range){ open, open };
}

size_t nested_key(struct trail *trail, size_t at, bool dotted)
{
    struct document *doc = trail->doc;
    bool has_quotes = is_among(doc->text[at], "\"'");
    struct range key = { at, document_skip(doc, at, is_key_byte) };
    if (has_quotes)
        key = quoted(doc, at);
    if (key.end == at)
        return at;
    trail_key(trail, key, dotted);
    return document_skip(doc, key.end + has_quotes, is_blank);
}

size_t nested_string(struct trail *trail, size_t open)
{
    struct range inner = quoted(trail->doc, open);
    if (inner.end == open)
        return open;
    trail_string(trail, (struct range){ open, inner.end + 1 }, inner);
    return inner.end + 1;
}

struct range nested_word(const struct document *doc, size_t at)
{
    return (struct range){ at, document_span(doc, at, ALNUM "_+-.:") };
}

static size_t skip_gap(struct document *doc, size_t at, unsigned comments)
{
    for (size_t before = SIZE_MAX; before != at;) {
        before = at;
        at = comment_scan(doc, document_skip(doc, at, is_space), comments);
    }
    return at;
}

/* Text after a value would be read as a key, and stay visible. */
static bool ends_value(struct document *doc, size_t at, unsigned comments)
{
    at = document_skip(doc, at, is_blank);
    return at == doc->len || is_among(doc->text[at], "\r\n,]}") ||
           comment_end(doc, at, comments) > at;
}

void nested_scan(struct trail *trail, const struct dialect *dialect)
{
    struct document *doc = trail->doc;
    size_t at = 0, open = 0;
    bool valued = false;
    while (!doc->fault && (at = skip_gap(doc, at, dialect->comments)) < doc->len) {
        char c = doc->text[at];
        size_t next = at + 1;
        if (is_among(c, ",]}")) {
            if (valued || !open || (c != ',' && trail_in_list(trail) != (c == ']')))
                next = at;
            else if (c != ',')
                open--, trail_close(trail);
        } else if (!valued && !trail_in_list(trail)) {
            next = dialect->key(trail, at, &valued);
        } else if (c == '[' || c == '{') {
            trail_open(trail, at, c == '[');
            open++;
            valued = false;
        } else {
            next = dialect->scalar(trail, at);
            next = ends_value(doc, next, dialect->comments) ? next : at;
            valued = false;
        }
        at = next > at ? next : document_fail(doc, at, dialect->invalid);
    }
    if (open || valued)
        document_fail(doc, doc->len, open ? "a bracket is never closed" : "a key has no value");
}
