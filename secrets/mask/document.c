#include "secrets/mask/document.h"

#include "secrets/judge/shapes.h"
#include "secrets/known/known.h"
#include "secrets/known/throwaway.h"
#include "secrets/rules/rules.h"
#include "util/text.h"

static void open_within(struct document *doc, const char *data, size_t len, size_t limit)
{
    *doc = (struct document){ 0 };
    const char *fault = encoding_read(data, MIN(len, limit), &doc->encoding, &doc->storage);
    doc->fault = len > limit ? xformat("it is larger than %zu MiB", limit >> 20)
                 : fault     ? xstrdup(fault)
                             : NULL;
    doc->text = buf_text(&doc->storage);
    doc->len = strlen(doc->text);
}

void document_open(struct document *doc, const char *data, size_t len)
{
    open_within(doc, data, len, SECRET_SIZE_LIMIT);
}

void document_open_text(struct document *doc, const char *data, size_t len)
{
    open_within(doc, data, len, SECRET_TEXT_LIMIT);
}

static int compare_spans(const void *one, const void *other)
{
    const struct span *a = one, *b = other;
    return (a->start > b->start) - (a->start < b->start);
}

void document_finish(struct document *doc)
{
    VEC_SORT(&doc->spans, compare_spans);
    size_t kept = 0;
    VEC_EACH (span, &doc->spans) {
        struct span *last = kept ? &doc->spans.items[kept - 1] : NULL;
        if (last && span->start < last->end) {
            last->end = MAX(last->end, span->end);
            last->flags |= span->flags;
            last->kind = last->kind ?: span->kind;
        } else {
            doc->spans.items[kept++] = *span;
        }
    }
    doc->spans.count = kept;
    strings_sort(&doc->known);
}

void document_drop(struct document *doc)
{
    VEC_FREE(&doc->fields, field, free(field->name), free(field->value));
    free(doc->spans.items);
    free(doc->doubts.items);
    free(doc->fault);
    strings_drop(&doc->known);
    buf_drop(&doc->storage);
    *doc = (struct document){ 0 };
}

size_t document_line_number(const struct document *doc, size_t at)
{
    size_t line = 1;
    for (size_t i = 0; i < MIN(at, doc->len); i++)
        line += doc->text[i] == '\n';
    return line;
}

size_t document_fail(struct document *doc, size_t at, const char *why)
{
    if (!doc->fault)
        doc->fault = xformat("line %zu: %s", document_line_number(doc, at), why);
    return doc->len;
}

struct field *document_field(struct document *doc, enum field_kind kind, const char *name,
                             struct range whole, struct range inner)
{
    if (strnlen(name, DOCUMENT_NAME_MAX + 1) > DOCUMENT_NAME_MAX) {
        document_fail(doc, whole.start, "a key is longer than 512 bytes");
        return NULL;
    }
    if (doc->fields.count == DOCUMENT_FIELDS_MAX) {
        document_fail(doc, whole.start, "there are more than 100,000 values");
        return NULL;
    }
    struct buf value = { 0 };
    if (doc->escapes)
        encoding_unescape(doc->text + inner.start, range_len(inner), &value);
    else
        buf_add(&value, doc->text + inner.start, range_len(inner));
    VEC_PUSH(&doc->fields,
             (struct field){ xstrdup(name), buf_take(&value), kind, whole, inner, doc->escapes });
    return &doc->fields.items[doc->fields.count - 1];
}

const char *document_value(const struct document *doc, const char *name)
{
    for (size_t i = doc->fields.count; i-- > 0;)
        if (text_equal(doc->fields.items[i].name, name))
            return doc->fields.items[i].value;
    return NULL;
}

static int compare_to_field(const void *at, const void *field)
{
    struct range whole = ((const struct field *)field)->whole;
    return *(const size_t *)at < whole.start ? -1 : *(const size_t *)at >= whole.end;
}

struct field *document_field_at(const struct document *doc, size_t at)
{
    return doc->fields.count ? bsearch(&at, doc->fields.items, doc->fields.count,
                                       sizeof *doc->fields.items, compare_to_field)
                             : NULL;
}

static int compare_to_span(const void *at, const void *item)
{
    const struct span *span = item;
    return *(const size_t *)at < span->start ? -1 : *(const size_t *)at >= span->end;
}

static int compare_to_range(const void *range, const void *item)
{
    const struct range *sought = range;
    const struct span *span = item;
    return sought->end <= span->start ? -1 : sought->start >= span->end;
}

bool document_touches(const struct document *doc, struct range range)
{
    return doc->spans.count && bsearch(&range, doc->spans.items, doc->spans.count,
                                       sizeof *doc->spans.items, compare_to_range);
}

bool document_masks(const struct document *doc, struct range range)
{
    const struct span *span = doc->spans.count
                                  ? bsearch(&range.start, doc->spans.items, doc->spans.count,
                                            sizeof *span, compare_to_span)
                                  : NULL;
    return span && span->end >= range.end;
}

static void add_known(struct document *doc, const char *value, size_t len)
{
    if (doc->policy != POLICY_FIELDS && len >= SECRET_REDACT_MIN && !word_is_plain(value, len))
        strings_adopt(&doc->known, xmemdup(value, len));
}

void document_know(struct document *doc, const char *value, size_t len)
{
    add_known(doc, value, len);
    AUTO(buf) struct buf login = { 0 };
    if (word_vendor_prefix(value, len) || !encoding_from_base64(value, len, &login))
        return;
    const char *colon = strchr(login.data, ':'), *password = colon ? colon + 1 : login.data;
    add_known(doc, password, strlen(password));
    if (colon && word_is_token(login.data, colon - login.data))
        add_known(doc, login.data, colon - login.data);
}

void document_hide(struct document *doc, size_t start, size_t end, unsigned flags)
{
    if (start >= end || doc->policy == POLICY_FIELDS)
        return;
    if (doc->escapes) {
        start -= document_escaped(doc, start);
        end += document_escaped(doc, end) && end < doc->len;
    }
    const char *value = doc->text + start;
    size_t len = end - start;
    if (word_all(value, len, is_break) ||
        (doc->policy != POLICY_LISTED && shape_stands_for_secret(value, len)))
        return;
    VEC_PUSH(&doc->spans, (struct span){ start, end, flags });
    if (!(flags & SPAN_KNOWN) && !word_is_vendor_token(value, len))
        return;
    document_know(doc, value, len);
    if (doc->escapes || flags & SPAN_IN_URL) {
        AUTO(buf) struct buf plain = { 0 };
        (flags & SPAN_IN_URL ? decode_percent : encoding_unescape)(value, len, &plain);
        document_know(doc, plain.data, plain.len);
    }
}

/* Only over bytes that are all masked: a key that a setting reveals stays. */
static void write_throwaway_keys(const struct document *doc, const struct secret_key *key,
                                 char *masked)
{
    AUTO(vec) struct vendor_tokens tokens = { 0 };
    if (strstr(doc->text, "PRIVATE KEY"))
        vendor_tokens_find(doc->text, doc->len, &tokens);
    VEC_EACH (token, &tokens) {
        bool covered = token->is_key;
        for (size_t at = token->start, run;
             covered && (run = vendor_key_run(doc->text, &at, token->end)); at += run)
            covered = document_masks(doc, (struct range){ at, at + run });
        if (covered)
            throwaway_write(key, doc->text, doc->len, token, masked);
    }
}

/* A key is often written in base64 once more, to get it onto one line. */
static void write_wrapped_key(const struct secret_key *key, const char *value, size_t len,
                              char *masked)
{
    AUTO(buf) struct buf text = { 0 }, made = { 0 };
    AUTO(vec) struct vendor_tokens tokens = { 0 };
    if (!text_starts(value, "LS0tLS1CRUdJTi") || !decode_base64(value, len, &text))
        return;
    vendor_tokens_find(text.data, text.len, &tokens);
    AUTO(mem) char *inner = memset(xmalloc(text.len), '\n', text.len);
    if (tokens.count && tokens.items->is_key &&
        throwaway_write(key, text.data, text.len, tokens.items, inner))
        encode_base64(inner, text.len, &made);
    if (made.data && made.len == len)
        memcpy(masked, made.data, len);
}

void document_mask(const struct document *doc, const struct secret_key *key, struct buf *out)
{
    size_t at = 0, base = out->len;
    VEC_EACH (span, &doc->spans) {
        buf_add(out, doc->text + at, span->start - at);
        if (span->flags & SPAN_UNPADDED)
            secret_placeholder_unpadded(key, doc->text + span->start, span->end - span->start, out);
        else
            secret_placeholder(key, doc->text + span->start, span->end - span->start, out);
        at = span->end;
    }
    buf_add(out, doc->text + at, doc->len - at);
    if (key->is_plain || !doc->spans.count)
        return;
    write_throwaway_keys(doc, key, out->data + base);
    VEC_EACH (span, &doc->spans)
        write_wrapped_key(key, doc->text + span->start, span->end - span->start,
                          out->data + base + span->start);
}

size_t document_skip(const struct document *doc, size_t at, bool (*test)(char))
{
    while (at < doc->len && test(doc->text[at]))
        at++;
    return at;
}

size_t document_span(const struct document *doc, size_t at, const char *set)
{
    return at < doc->len ? at + strspn(doc->text + at, set) : at;
}

size_t document_line_end(const struct document *doc, size_t at)
{
    return at < doc->len ? at + strcspn(doc->text + at, "\r\n") : at;
}

size_t document_joined_end(const struct document *doc, size_t at)
{
    size_t end = document_line_end(doc, at);
    while (end > at && end < doc->len && document_escaped(doc, end))
        end = document_line_end(doc, at = document_next_line(doc, end));
    return end;
}

size_t document_next_line(const struct document *doc, size_t at)
{
    at = document_line_end(doc, at);
    at += doc->text[at] == '\r';
    return at + (doc->text[at] == '\n');
}

struct range document_trim(const struct document *doc, size_t start, size_t end)
{
    while (start < end && is_space(doc->text[start]))
        start++;
    while (start < end && is_space(doc->text[end - 1]))
        end--;
    return (struct range){ start, end };
}

size_t document_closing(const struct document *doc, size_t open, size_t end, bool escapes)
{
    for (size_t at = open + 1; at < end; at++) {
        if (doc->text[at] == doc->text[open])
            return at;
        at += escapes && doc->text[at] == '\\';
    }
    return end;
}

bool document_escaped(const struct document *doc, size_t at)
{
    size_t count = 0;
    while (count < at && doc->text[at - 1 - count] == '\\')
        count++;
    return count % 2;
}

bool document_is(const struct document *doc, struct range range, const char *list)
{
    return word_in(doc->text + range.start, range_len(range), list);
}

char *document_copy(const struct document *doc, struct range range)
{
    return xmemdup(doc->text + range.start, range_len(range));
}

char *document_ascii(const struct document *doc)
{
    char *ascii = xmemdup(doc->text, doc->len);
    for (size_t i = 0; i < doc->len; i++)
        if ((unsigned char)ascii[i] >= 0x80)
            ascii[i] = 'x';
    return ascii;
}

size_t document_heredoc(struct document *doc, size_t at, struct range marker, struct range *body)
{
    *body = (struct range){ at, at };
    for (; at < doc->len; at = document_next_line(doc, at)) {
        struct range line = document_trim(doc, at, document_line_end(doc, at));
        if (range_len(line) == range_len(marker) &&
            memcmp(doc->text + line.start, doc->text + marker.start, range_len(line)) == 0) {
            *body = document_trim(doc, body->start, at);
            return line.end;
        }
    }
    return document_fail(doc, marker.start, "a heredoc is never closed");
}
