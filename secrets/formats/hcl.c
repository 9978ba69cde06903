/* HCL as variable files have it: literals, lists, maps, heredocs and blocks, but no expressions. */
#include "secrets/formats/nested.h"
#include "util/text.h"

/* `name =`, `name :`, or the `type "label"` before a block. */
static size_t read_key(struct trail *trail, size_t start, bool *valued)
{
    const char *text = trail->doc->text;
    size_t at = nested_key(trail, start, false);
    *valued = true;
    if (at > start && is_among(text[at], "=:"))
        return at + 1;
    for (size_t before = start; at > before && text[at] != '{' && !trail->doc->fault;) {
        before = at;
        at = nested_key(trail, at, true);
    }
    return text[at] == '{' ? at : start;
}

static size_t read_heredoc(struct trail *trail, size_t open)
{
    struct document *doc = trail->doc;
    size_t start = open + 2 + (doc->text[open + 2] == '-');
    struct range marker = { start, document_span(doc, start, ALNUM "_-") };
    if (!range_len(marker) || !is_break(doc->text[document_skip(doc, marker.end, is_blank)]))
        return open;
    struct range body;
    size_t end = document_heredoc(doc, document_next_line(doc, open), marker, &body);
    doc->escapes = false;
    if (!doc->fault)
        trail_string(trail, body, body);
    return end;
}

static size_t read_scalar(struct trail *trail, size_t at)
{
    const char *text = trail->doc->text + at;
    if (text_starts(text, "<<"))
        return read_heredoc(trail, at);
    if (*text == '"')
        return nested_string(trail, at);
    struct range word = nested_word(trail->doc, at);
    return trail_literal(trail, word) ? word.end : at;
}

void scan_hcl(struct document *doc, const struct format *format)
{
    static const struct dialect hcl = { COMMENT_HASH | COMMENT_SLASHES,
                                        "it is not HCL that has only literal values", read_key,
                                        read_scalar };
    AUTO(trail) struct trail trail = { doc, format };
    nested_scan(&trail, &hcl);
}
