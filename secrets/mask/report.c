#include "secrets/mask/report.h"

#include "secrets/judge/exceptions.h"
#include "secrets/judge/names.h"
#include "secrets/judge/settings.h"
#include "secrets/mask/reading.h"
#include "util/text.h"

DEFINE_LIST_DROP(secret_key_notes, note, free(note->name), free(note->why))

static const char *why_masked(const struct reading *reading, const struct field *field,
                              const struct span *span)
{
    if (field->setting || reading->decision.everything)
        return field->setting ?: reading->decision.match.rule;
    if (key_classify(field->name, strlen(field->name)) >= KEY_WEAK && !(span->flags & SPAN_VENDORS))
        return "its key names a secret";
    return span->kind                  ? span->kind
           : span->flags & SPAN_IN_URL ? "a credential in a URL"
           : span->flags & SPAN_KNOWN  ? "it holds a credential"
                                       : "it has no harmless shape";
}

static const char *why_visible(const struct reading *reading, const struct field *field)
{
    const char *value = field->value;
    if (field->spared || !*value)
        return field->spared ?: "it is empty";
    VEC_EACH (doubt, &reading->doc.doubts)
        if (doubt->start >= field->whole.start && doubt->start < field->whole.end)
            return "it may be a secret, but is not token-like";
    if (shape_look(value, strlen(value)) == LOOK_NOTHING)
        return "it is a flag, a path, a reference or a prompt";
    return reading->by_contents || !shape_is_harmless(value, strlen(value))
               ? "nothing marks it as a secret"
               : "it has a harmless shape";
}

/* Counts lines as it goes. */
struct cursor {
    const struct document *doc;
    size_t at, line;
};

static size_t line_at(struct cursor *cursor, size_t at)
{
    for (; cursor->at < at; cursor->at++)
        cursor->line += cursor->doc->text[cursor->at] == '\n';
    return cursor->line;
}

static void note_keyless(struct cursor *cursor, const struct span *span,
                         struct secret_key_notes *out)
{
    const char *why = span->kind ?: "it is in a comment, or has no key";
    const struct secret_key_note *last = out->count ? &out->items[out->count - 1] : NULL;
    size_t before = cursor->line, line = line_at(cursor, span->start);
    /* A private key has a span on each of its lines. */
    if (!last || last->name || !text_equal(last->why, why) || line > before + 1)
        VEC_PUSH(out, (struct secret_key_note){ NULL, line, true, xstrdup(why) });
}

void secret_explain(const struct secret_rules *rules, const struct secret_key *key,
                    const struct secret_known *known, const char *path, unsigned facts,
                    const struct buf *real, struct secret_key_notes *out)
{
    AUTO(reading) struct reading reading = { 0 };
    struct decision decision = rules_decide(rules, path, facts);
    decision.known = known;
    reading_open(&reading, decision, key, path, buf_text(real), real->len);
    if (reading.action != SECRET_MASK)
        return;
    const struct document *doc = &reading.doc;
    struct cursor cursor = { doc, .line = 1 };
    size_t next = 0;
    VEC_EACH (field, &doc->fields) {
        /* A key may hold a secret too, so its name is read from the masked text. */
        const struct field *shown = document_field_at(&reading.view, field->whole.start);
        const char *name = shown ? shown->name : range_len(field->whole) ? "" : field->name;
        for (; next < doc->spans.count && doc->spans.items[next].start < field->whole.start; next++)
            note_keyless(&cursor, &doc->spans.items[next], out);
        if (!*name)
            continue;
        size_t first = next;
        while (next < doc->spans.count && doc->spans.items[next].start < field->whole.end)
            next++;
        const char *why = next > first ? why_masked(&reading, field, &doc->spans.items[first])
                                       : why_visible(&reading, field);
        VEC_PUSH(out, (struct secret_key_note){ xstrdup(name), line_at(&cursor, field->whole.start),
                                                next > first, xstrdup(why) });
    }
    for (; next < doc->spans.count; next++)
        note_keyless(&cursor, &doc->spans.items[next], out);
}

DEFINE_ORDER(by_start, struct secret_sign, start)

void secret_find_signs(const struct secret_rules *rules, const char *path, unsigned facts,
                       const char *text, size_t len, struct secret_signs *out)
{
    AUTO(reading)
    struct reading reading = { .decision = rules_decide(rules, path, facts | SECRET_SEARCH) };
    struct document *doc = &reading.doc;
    if (!reading.decision.kind.depth || (facts & SECRET_TRACKED && secret_is_template(path)) ||
        (!key_may_occur(text, len) && !settings_may_embed(text, len)))
        return;
    document_open_text(doc, text, len);
    if (doc->fault)
        return;
    bool is_settings = contents_parse(&reading, NULL);
    if (!is_settings && len <= SECRET_SIZE_LIMIT)
        contents_read_fields(doc, FORMAT_CODE);
    settings_judge(doc, LOOK_NEVER);
    exceptions_spare(doc, rules);
    exceptions_by_key(doc, rules, path);
    size_t mark = doc->encoding == ENCODING_UTF8_BOM ? len - doc->len : 0;
    VEC_EACH (doubt, &doc->doubts) {
        if (!is_settings && doubt->look < (doubt->flags & SPAN_IN_URL ? LOOK_ODD : LOOK_TOKEN))
            continue;
        struct secret_sign sign = { doubt->start + mark, doubt->end + mark, doubt->kind,
                                    doubt->look == LOOK_TOKEN };
        const struct field *field = document_field_at(doc, doubt->start);
        const char *key = field && field->kind == FIELD_KEYED ? field->name : "";
        key = strrchr(key, '.') ? strrchr(key, '.') + 1 : key;
        if (strlen(key) < sizeof sign.key && word_only(key, strlen(key), ALNUM "_-") &&
            shape_is_harmless(key, strlen(key)))
            memcpy(sign.key, key, strlen(key));
        VEC_PUSH(out, sign);
    }
    VEC_SORT(out, by_start);
}
