#include "cli/setup/settings_text.h"

#include "cli/setup/user_files.h"
#include "secrets/formats/format.h"
#include "util/error.h"
#include "util/json.h"
#include "util/text.h"

int settings_text_parse(const char *name, const struct buf *text, struct document *out)
{
    document_open(out, buf_text(text), text->len);
    out->policy = POLICY_FIELDS;
    if (!out->fault && out->len)
        format_scan(format_by_extension(name), out);
    if (!out->fault)
        return 0;
    int r = fail(EINVAL, "%s", out->fault);
    document_drop(out);
    *out = (struct document){ "" };
    return r;
}

void settings_text_load(const char *usual, struct document *out)
{
    AUTO(buf) struct buf text = { 0 };
    if (user_file_read(usual, &text) == 0)
        settings_text_parse(usual, &text, out);
}

static const struct field *find(const struct document *doc, const char *name)
{
    VEC_EACH (field, &doc->fields)
        if (field->kind == FIELD_KEYED && text_equal(field->name, name))
            return field;
    return NULL;
}

const char *settings_text_get(const struct document *doc, const char *format, ...)
{
    AUTO(mem) char *name = FORMATTED(format);
    const struct field *field = find(doc, name);
    return field && *field->value ? field->value : NULL;
}

char *settings_text_quote(const char *text)
{
    AUTO(json) json_t *string = json_text(text);
    return json_dumps(string, JSON_ENCODE_ANY) ?: xstrdup("\"\"");
}

/* A line that speaks of a top-level table. */
struct mention {
    bool is_header; /* of any table */
    size_t rest;    /* what follows the table's name; 0 if the line does not begin with that */
};

static struct mention read_line(const struct document *doc, size_t line, const char *table)
{
    size_t at = document_skip(doc, line, is_blank);
    const struct field *around = document_field_at(doc, at);
    if (around && around->whole.start < line)
        return (struct mention){ 0 };
    bool is_header = doc->text[at] == '[';
    at = document_span(doc, at, "[ \t\"'");
    size_t rest =
        text_starts(doc->text + at, table) ? document_span(doc, at + strlen(table), " \t\"'") : 0;
    return (struct mention){ is_header, rest && is_among(doc->text[rest], ".=]") ? rest : 0 };
}

static void splice(struct buf *out, const struct document *doc, struct range range,
                   const char *text)
{
    buf_resize(out, 0);
    buf_add(out, doc->text, range.start);
    buf_puts(out, text);
    buf_add(out, doc->text + range.end, doc->len - range.end);
}

void settings_text_replace(const char *name, struct buf *text, const char *field, const char *value)
{
    AUTO(document) struct document doc = { 0 };
    const struct field *found =
        settings_text_parse(name, text, &doc) < 0 ? NULL : find(&doc, field);
    AUTO(mem) char *quoted = settings_text_quote(value);
    if (found)
        splice(text, &doc, found->whole, quoted);
}

/* A table is made by a header, by braces or by dotted keys, and only that way adds to it. */
static char *find_room(const struct document *doc, const char *table, const char *pair, size_t *at)
{
    bool is_top = true;
    for (size_t line = 0; *table && line < doc->len; line = document_next_line(doc, line)) {
        struct mention mention = read_line(doc, line, table);
        char sign = mention.rest ? doc->text[mention.rest] : '\0';
        is_top = is_top && !mention.is_header;
        if (mention.is_header && sign == ']') {
            *at = document_next_line(doc, line);
            return xformat("%s%s\n", doc->text[*at - 1] == '\n' ? "" : "\n", pair);
        }
        size_t brace = document_span(doc, mention.rest, "= \t");
        if (is_top && sign == '=' && doc->text[brace] == '{') {
            *at = brace + 1;
            return xformat(" %s%s", pair,
                           doc->text[document_skip(doc, *at, is_space)] == '}' ? " " : ",");
        }
        if (is_top && sign == '.') {
            *at = line;
            return xformat("%s.%s\n", table, pair);
        }
    }
    *at = *table ? doc->len : 0;
    return *table ? xformat("\n[%s]\n%s\n", table, pair) : xformat("%s\n", pair);
}

void settings_text_set(struct buf *toml, const char *table, const char *key, const char *value)
{
    AUTO(document) struct document doc = { 0 };
    if (settings_text_parse("a.toml", toml, &doc) < 0)
        return;
    AUTO(mem) char *name = xformat("%s%s%s", table, *table ? "." : "", key);
    const struct field *field = find(&doc, name);
    if (field) {
        splice(toml, &doc, field->whole, value);
        return;
    }
    size_t at;
    AUTO(mem) char *pair = xformat("%s = %s", key, value);
    AUTO(mem) char *text = find_room(&doc, table, pair, &at);
    splice(toml, &doc, (struct range){ at, at }, text);
}

void settings_text_remove(struct buf *toml, const char *table)
{
    AUTO(document) struct document doc = { 0 };
    if (settings_text_parse("a.toml", toml, &doc) < 0)
        return;
    buf_resize(toml, 0);
    bool is_top = true, is_inside = false;
    for (size_t line = 0, next; line < doc.len; line = next) {
        next = document_next_line(&doc, line);
        struct mention mention = read_line(&doc, line, table);
        is_top = is_top && !mention.is_header;
        if (mention.is_header || is_top)
            is_inside = mention.rest;
        if (!is_inside)
            buf_add(toml, doc.text + line, next - line);
    }
}
