/* .netrc: pairs of words. A word that belongs to no pair may be the rest of a password. */
#include "secrets/formats/format.h"

#define SECRET_WORDS "password passwd account"

struct word {
    struct range whole, inner;
};

/* The next word before `end`; it is empty if there is none. */
static struct word next_word(const struct document *doc, size_t at, size_t end)
{
    size_t start = MIN(document_skip(doc, at, is_space), end);
    bool quoted = doc->text[start] == '"';
    for (at = start + quoted; at < end && !is_break(doc->text[at]); at++) {
        if (!quoted && is_blank(doc->text[at]))
            break;
        quoted &= doc->text[at] != '"';
        at += doc->text[at] == '\\' && at + 1 < end && !is_break(doc->text[at + 1]);
    }
    struct range whole = { start, MIN(at, end) };
    if (range_len(whole) >= 2 && doc->text[start] == '"' &&
        document_closing(doc, start, whole.end, true) == whole.end - 1)
        return (struct word){ whole, { start + 1, whole.end - 1 } };
    return (struct word){ whole, whole };
}

/* An entry that is commented out still has its password. */
static size_t scan_comment(struct document *doc, size_t at)
{
    size_t end = comment_scan(doc, at, COMMENT_HASH);
    bool secret = false;
    at += strspn(doc->text + at, "#");
    for (struct word word; range_len((word = next_word(doc, at, end)).whole); at = word.whole.end) {
        struct range inner = document_trim(doc, word.inner.start, word.inner.end);
        if (secret)
            document_hide(doc, inner.start, inner.end, SPAN_KNOWN);
        secret = document_is(doc, word.whole, SECRET_WORDS);
    }
    return end;
}

/* A macro runs to the next empty line. */
static size_t scan_macro(struct document *doc, size_t at)
{
    for (; at < doc->len && !is_break(doc->text[at]); at = document_next_line(doc, at))
        value_stray(doc, document_trim(doc, at, document_line_end(doc, at)));
    return at;
}

static size_t scan_pair(struct document *doc, struct buf *machine, struct range key)
{
    struct word value = next_word(doc, key.end, doc->len);
    AUTO(mem)
    char *name = xformat("%s.%.*s", buf_text(machine), (int)range_len(key), doc->text + key.start);
    bool names_machine = document_is(doc, key, "machine");
    doc->escapes = value.inner.start > value.whole.start;
    if (!document_field(doc, FIELD_KEYED, names_machine ? "machine" : name, value.whole,
                        value.inner))
        return doc->len;
    if (document_is(doc, key, SECRET_WORDS))
        value_hide(doc, value.inner, SPAN_KNOWN);
    else if (names_machine)
        sweep(doc, value.inner, SWEEP_TEXT);
    else if (word_is_token(doc->text + value.inner.start, range_len(value.inner)))
        value_hide(doc, value.inner, document_is(doc, key, "login user") ? SPAN_KNOWN : 0);
    if (names_machine) {
        buf_resize(machine, 0);
        buf_add(machine, doc->text + value.inner.start, range_len(value.inner));
    }
    doc->escapes = false;
    if (!document_is(doc, key, "macdef"))
        return value.whole.end;
    size_t end = document_line_end(doc, value.whole.end);
    value_stray(doc, document_trim(doc, value.whole.end, end));
    return scan_macro(doc, document_next_line(doc, end));
}

void scan_netrc(struct document *doc, UNUSED const struct format *format)
{
    AUTO(buf) struct buf machine = { 0 };
    doc->references = REFERENCES_NONE;
    for (size_t at = 0; (at = document_skip(doc, at, is_space)) < doc->len;) {
        struct range word = next_word(doc, at, doc->len).whole;
        if (doc->text[at] == '#') {
            at = scan_comment(doc, at);
        } else if (document_is(doc, word,
                               "machine login user port protocol macdef " SECRET_WORDS)) {
            at = scan_pair(doc, &machine, word);
        } else if (document_is(doc, word, "default")) {
            buf_resize(&machine, 0);
            buf_puts(&machine, "default");
            at = word.end;
        } else {
            value_stray(doc, word);
            at = word.end;
        }
    }
}
