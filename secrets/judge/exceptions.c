#include "secrets/judge/exceptions.h"

#include <strings.h>

#include "secrets/judge/names.h"
#include "secrets/judge/shapes.h"
#include "secrets/known/matcher.h"
#include "secrets/mask/values.h"
#include "secrets/rules/table.h"
#include "util/map.h"
#include "util/text.h"

/* In a URL's authority, or in a setting such as "localhost:5432". */
static bool is_local(const char *text)
{
    size_t word = strspn(text, ALNUM "+:");
    if (word && text_starts(text + word - 1, "://")) {
        text += word + strlen("//");
        const char *sign = memrchr(text, '@', strcspn(text, "/ \"'\r\n"));
        text = sign ? sign + 1 : text;
    }
    text += text_starts(text, "tcp(") ? 4 : 0;
    size_t len = *text == '[' ? strcspn(text, "]") + 1 : strcspn(text, ":/?,;)<\\ \"'\r\n");
    return shape_is_local_host(text, strnlen(text, len));
}

static bool names_service(const char *name, size_t len)
{
    for (size_t start; len; len = start) {
        start = name_previous_word(name, &len);
        if (word_in(name + start, len - start,
                    "db database postgres postgresql pg mysql mariadb mongo mongodb redis rabbitmq "
                    "minio"))
            return true;
    }
    return false;
}

/* Whether the host that goes with this password is local. If it has none of its own, a service's is
 * local unless another service's is not. */
static bool serves_locally(const struct document *doc, const struct field *field)
{
    enum {
        NEAR = 24
    };
    size_t end = strlen(field->name), stem = name_previous_word(field->name, &end);
    size_t own = field - doc->fields.items;
    bool local = false, remote_service = false;
    for (size_t i = own - MIN(own, NEAR); i < MIN(own + NEAR, doc->fields.count); i++) {
        const struct field *other = &doc->fields.items[i];
        size_t len = strlen(other->name);
        if (!*other->value ||
            !name_ends(other->name, len,
                       "host hostname dbhost pghost server addr address url uri endpoint"))
            continue;
        bool is_own = strncasecmp(other->name, field->name, stem) == 0,
             near = is_local(other->value);
        if (is_own && !near)
            return false;
        local |= is_own;
        remote_service |= !near && *other->value != '$' && names_service(other->name, len);
    }
    return local || (!remote_service && names_service(field->name, stem));
}

static bool is_stock(const struct document *doc, const struct span *span, const struct field *field)
{
    const char *text = doc->text + span->start;
    size_t len = span->end - span->start;
    if (span->flags & SPAN_IN_URL && span->start && text[-1] == ':' && text[len] == '@') {
        bool as_user = span->start > len + 1 && text[-2 - (ptrdiff_t)len] == '/' &&
                       memcmp(text - 1 - len, text, len) == 0 &&
                       shape_look(text, len) == LOOK_WORDS;
        return (shape_look(text, len) == LOOK_NOTHING && shape_is_harmless(text, len)) ||
               ((as_user || shape_is_stock(text, len)) &&
                (is_local(text + len + 1) || (field && field->kind == FIELD_COMMENT)));
    }
    if (!field || !shape_is_stock(text, len))
        return false;
    /* Compose's "POSTGRES_PASSWORD=postgres" sets up the service itself. */
    if (span->start > field->inner.start && text[-1] == '=')
        return field->kind != FIELD_KEYED &&
               word_in(doc->text + field->inner.start, strcspn(doc->text + field->inner.start, "_"),
                       "db postgres mysql mariadb mongo redis rabbitmq minio");
    return key_classify(field->name, strlen(field->name)) == KEY_PASSWORD &&
           serves_locally(doc, field);
}

/* What is no longer masked is no longer looked for elsewhere. */
static void forget(struct document *doc, const struct map *spared)
{
    AUTO(map) struct map kept = { 0 };
    struct strings known = { 0 };
    VEC_EACH (span, &doc->spans)
        map_insert(&kept, doc->text + span->start, span->end - span->start);
    VEC_EACH (value, &doc->known)
        if (!map_has(spared, *value) || map_has(&kept, *value))
            strings_add(&known, *value);
    strings_drop(&doc->known);
    doc->known = known;
}

static void note_spared(const struct document *doc, const struct span *span, struct map *spared)
{
    AUTO(document) struct document own = { doc->text, doc->len, .escapes = true };
    document_hide(&own, span->start, span->end, span->flags | SPAN_KNOWN);
    VEC_EACH (value, &own.known)
        map_put(spared, *value, NULL);
}

static void spare(struct document *doc, const struct secret_rules *rules, struct spans *spans,
                  struct map *spared)
{
    size_t kept = 0;
    VEC_EACH (span, spans) {
        struct field *field = document_field_at(doc, span->start);
        const char *why = NULL;
        if (span->flags & SPAN_VENDORS)
            why = NULL;
        else if (rules_have_stand_in(rules, doc->text + span->start, span->end - span->start))
            why = "a committed template has this stand-in";
        else if (is_stock(doc, span, field))
            why = "the stock password of a local service";
        if (!why) {
            spans->items[kept++] = *span;
            continue;
        }
        note_spared(doc, span, spared);
        if (field)
            field->spared = why;
    }
    spans->count = kept;
}

void exceptions_spare(struct document *doc, const struct secret_rules *rules)
{
    AUTO(map) struct map spared = { 0 };
    spare(doc, rules, &doc->spans, &spared);
    spare(doc, rules, &doc->doubts, &spared);
    if (spared.count)
        forget(doc, &spared);
}

void exceptions_repeat(struct document *doc, const struct secret_known *known, bool in_fields)
{
    AUTO(matcher) struct matcher own = { .shortest = SECRET_REDACT_MIN };
    AUTO(vec) struct matches matches = { 0 };
    VEC_EACH (value, &doc->known)
        if (shape_look(*value, strlen(*value)) > LOOK_WORDS)
            matcher_add(&own, *value, strlen(*value));
    matcher_build(&own);
    matcher_find(&own, doc->text, doc->len, &matches);
    secret_known_copies(known, doc->text, doc->len, &matches);
    AUTO(vec) struct spans found = { 0 };
    VEC_EACH (match, &matches) {
        const struct field *field = document_field_at(doc, match->start);
        bool inside = field && match->start >= field->inner.start && match->end <= field->inner.end;
        bool alone = (!match->start || !is_alnum(doc->text[match->start - 1])) &&
                     !is_alnum(doc->text[match->end]);
        if ((inside || !in_fields) && (alone || match->end - match->start >= SECRET_REPLACE_MIN) &&
            !document_touches(doc, (struct range){ match->start, match->end }))
            VEC_PUSH(&found, (struct span){ match->start, match->end, .kind = "copy of a secret" });
    }
    /* A value of several lines keeps their indentation. */
    VEC_EACH (span, &found) {
        for (size_t at = span->start; at < span->end;
             at = document_skip(doc, document_line_end(doc, at), is_space))
            if (!is_break(doc->text[at]))
                VEC_PUSH(&doc->spans, (struct span){ at, MIN(document_line_end(doc, at), span->end),
                                                     .kind = span->kind });
    }
    document_finish(doc);
}

static void reveal(struct document *doc, struct spans *spans, struct map *spared)
{
    size_t kept = 0;
    VEC_EACH (span, spans) {
        const struct field *field = document_field_at(doc, span->start);
        if (field && field->setting && (field->spared || spans == &doc->doubts))
            note_spared(doc, span, spared);
        else
            spans->items[kept++] = *span;
    }
    spans->count = kept;
}

void exceptions_by_key(struct document *doc, const struct secret_rules *rules, const char *path)
{
    AUTO(map) struct map spared = { 0 };
    if (!rules_have_keys(rules))
        return;
    VEC_EACH (field, &doc->fields) {
        bool reveals = false;
        struct range value = field->inner;
        /* An item of Compose's lists carries its own key. */
        size_t own = field->kind == FIELD_ITEM ? strspn(field->value, ALNUM "_") : 0;
        AUTO(mem) char *key = own && field->value[own] == '=' ? xmemdup(field->value, own) : NULL;
        field->setting = rules_find_key(rules, path, key ?: field->name, &reveals);
        if (!field->setting)
            continue;
        field->spared = reveals ? field->setting : NULL;
        value.start = MIN(value.start + (key ? own + 1 : 0), value.end);
        doc->escapes = field->has_escapes;
        doc->references = REFERENCES_BRACED;
        if (reveals) {
            map_put(&spared, field->value, NULL);
        } else if (!field->is_literal) {
            value_mask_lines(doc, "", value, EXPOSE_NOTHING);
        } else if (strpbrk(field->value, DIGITS)) {
            value_mask_number(doc, "", value, EXPOSE_NOTHING);
        }
    }
    document_finish(doc);
    reveal(doc, &doc->spans, &spared);
    reveal(doc, &doc->doubts, &spared);
    forget(doc, &spared);
}
