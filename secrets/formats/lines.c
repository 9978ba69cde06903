/* Formats with one entry to a line: .pgpass and .git-credentials. */
#include "secrets/formats/format.h"

/* Where the password begins, or 0 if the line has too few fields. */
static size_t fifth_field(const struct document *doc, struct range line)
{
    size_t colons = 0;
    for (size_t at = line.start; at < line.end; at++) {
        if (doc->text[at] == ':' && ++colons == 4)
            return at + 1;
        at += doc->text[at] == '\\';
    }
    return 0;
}

static void scan_entry(struct document *doc, struct range line)
{
    size_t fifth = fifth_field(doc, line);
    struct range password = document_trim(doc, fifth ? fifth : line.end, line.end);
    if (doc->text[line.start] == '#') {
        sweep_comment(doc, (struct range){ line.start + 1, line.end });
    } else if (!fifth) {
        value_stray(doc, line);
    } else {
        struct range entry = { line.start, fifth - 1 };
        AUTO(mem) char *name = document_copy(doc, entry);
        sweep_label(doc, entry);
        doc->escapes = true;
        document_field(doc, FIELD_KEYED, name, password, password);
    }
    /* A last backslash stands for itself, and must not draw the line break into the span. */
    doc->escapes = !document_escaped(doc, password.end);
    value_hide(doc, password, SPAN_KNOWN);
}

static void scan_url(struct document *doc, struct range line)
{
    if (doc->text[line.start] == '#')
        sweep_comment(doc, (struct range){ line.start + 1, line.end });
    else if (url_mask(doc, line))
        document_field(doc, FIELD_ITEM, "a URL", line, line);
    else
        value_stray(doc, line);
}

static void scan_lines(struct document *doc, void (*scan)(struct document *, struct range))
{
    doc->references = REFERENCES_NONE;
    for (size_t at = 0, end; (at = document_skip(doc, at, is_space)) < doc->len; at = end) {
        end = document_line_end(doc, at);
        doc->escapes = false;
        scan(doc, document_trim(doc, at, end));
    }
}

void scan_pgpass(struct document *doc, UNUSED const struct format *format)
{
    scan_lines(doc, scan_entry);
}

void scan_urls(struct document *doc, UNUSED const struct format *format)
{
    scan_lines(doc, scan_url);
}
