/* TOML: Cargo's credentials, and files that wsfs.mask names. */
#include "secrets/formats/nested.h"
#include "util/text.h"

static size_t read_dotted(struct trail *trail, size_t start)
{
    const struct document *doc = trail->doc;
    for (size_t at = start;;) {
        size_t end = nested_key(trail, at, at > start);
        if (end == at)
            return start;
        if (doc->text[end] != '.')
            return end;
        at = document_skip(doc, end + 1, is_blank);
    }
}

/* A table is the outermost level: its header renames that. */
static size_t read_header(struct trail *trail, size_t at)
{
    const struct document *doc = trail->doc;
    struct trail_level *table = &trail->levels[0];
    bool repeated = doc->text[at + 1] == '[';
    *table = (struct trail_level){ .items = table->items };
    size_t start = document_skip(doc, at + 1 + repeated, is_blank), end = read_dotted(trail, start);
    if (end == start || !text_starts(doc->text + end, repeated ? "]]" : "]"))
        return at;
    if (repeated)
        buf_printf(&trail->name, "[%zu]", table->items++);
    table->name_len = trail->name.len;
    return end + 1 + repeated;
}

static size_t read_key(struct trail *trail, size_t at, bool *valued)
{
    if (trail->doc->text[at] == '[' && !trail->depth)
        return read_header(trail, at);
    size_t end = read_dotted(trail, at);
    *valued = true;
    return end > at && trail->doc->text[end] == '=' ? end + 1 : at;
}

static size_t read_long_string(struct trail *trail, size_t open)
{
    struct document *doc = trail->doc;
    const char *text = doc->text;
    doc->escapes = text[open] == '"';
    for (size_t at = open + 3; at < doc->len; at++) {
        if (strncmp(text + at, text + open, 3) == 0) {
            while (text[at + 3] == text[open])
                at++;
            trail_string(trail, (struct range){ open, at + 3 }, (struct range){ open + 3, at });
            return at + 3;
        }
        at += doc->escapes && text[at] == '\\';
    }
    return document_fail(doc, open, "a quote is never closed");
}

/* No placeholder would be a valid date or octal number. So these stay, and one that may be a secret
 * hides the file. */
static size_t read_other(struct trail *trail, struct range word)
{
    enum {
        DATE = 10,
        SHORT = 7
    };
    struct document *doc = trail->doc;
    const char *text = doc->text + word.start, *key = buf_text(&trail->name) + trail->key_start;
    bool date = range_len(word) >= DATE && text[4] == '-' && text[7] == '-';
    if (date && range_len(word) == DATE && text[DATE] == ' ' && is_digit(text[DATE + 1]))
        word.end = nested_word(doc, word.end + 1).end;
    size_t len = range_len(word), skip = date && len > DATE ? DATE + 1 : 0;
    bool time = (date || (len > 4 && text[2] == ':')) &&
                word_only(text + skip, len - skip, DIGITS "-:.+TZtz");
    bool based = len > 2 && *text == '0' && is_among(text[1], "xob");
    if (!time && !based && !document_is(doc, word, "inf +inf -inf nan +nan -nan"))
        return word.start;
    enum exposure exposure = trail_exposure(trail, false);
    bool secret = exposure == EXPOSE_NOTHING || value_secrecy(doc, key) == NAME_SECRET;
    if (exposure >= EXPOSE_LISTED && (secret || (based && len > SHORT)))
        return document_fail(doc, word.start, "a value cannot be masked unless it has quotes");
    return word.end;
}

static size_t read_scalar(struct trail *trail, size_t at)
{
    const char *text = trail->doc->text + at;
    if (text_starts(text, "\"\"\"") || text_starts(text, "'''"))
        return read_long_string(trail, at);
    if (is_among(*text, "\"'"))
        return nested_string(trail, at);
    struct range word = nested_word(trail->doc, at);
    return trail_literal(trail, word) ? word.end : read_other(trail, word);
}

void scan_toml(struct document *doc, const struct format *format)
{
    static const struct dialect toml = { COMMENT_HASH, "it is not valid TOML", read_key,
                                         read_scalar };
    AUTO(trail) struct trail trail = { doc, format };
    nested_scan(&trail, &toml);
}
