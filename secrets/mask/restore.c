/* Each field of the host's file that has a secret is paired with a field of the merged text, and
 * the real bytes go back into that field alone. Names and values in messages come from masked text.
 */
#include "secrets/mask/restore.h"

#include "secrets/mask/holds.h"
#include "secrets/mask/in_place.h"
#include "secrets/mask/mask.h"
#include "secrets/mask/reading.h"
#include "util/error.h"
#include "util/map.h"
#include "util/text.h"

/* A field of the host's masked view, and the spans inside it. */
struct secret {
    const struct field *field;
    const struct span *spans;
    size_t span_count;
    bool placed;
};

struct merger {
    struct reading host;
    struct document base, merged;
    VEC(struct secret) secrets;
    struct buf *filled; /* for each merged field: what takes its place, if its data is set */
    struct secret_restored *out;
    bool translates; /* the host's text has been masked in its turn */
};

static void merger_drop(struct merger *m)
{
    for (size_t i = 0; m->filled && i < m->merged.fields.count; i++)
        buf_drop(&m->filled[i]);
    free(m->filled);
    free(m->secrets.items);
    reading_drop(&m->host);
    document_drop(&m->base);
    document_drop(&m->merged);
}

static bool same_text(const char *a, struct range in_a, const char *b, struct range in_b)
{
    return range_len(in_a) == range_len(in_b) &&
           memcmp(a + in_a.start, b + in_b.start, range_len(in_a)) == 0;
}

static bool same_key(const struct field *a, const struct field *b)
{
    return a->kind == b->kind && text_equal(a->name, b->name);
}

/* Whether `doc` has this field with the bytes that `text` has in its place. */
static bool has_field(const struct document *doc, const struct field *field, const char *text)
{
    VEC_EACH (other, &doc->fields)
        if (same_text(doc->text, other->whole, text, field->whole) && same_key(other, field))
            return true;
    return false;
}

static int open_host(struct merger *m, const struct secret_rules *rules,
                     const struct secret_key *key, const struct secret_edit *edit)
{
    const struct buf *real = edit->real ? edit->real : &(struct buf){ 0 };
    struct decision decision = rules_decide(rules, edit->path, edit->facts);
    decision.known = edit->known;
    m->host.decision = decision;
    if (edit->real)
        reading_open(&m->host, decision, key, edit->path, buf_text(real), real->len);
    if (m->host.action == SECRET_HIDE) {
        AUTO(mem) char *path = text_safe(edit->path);
        return fail(EINVAL, "%s is hidden from workspaces%s%s; edit it on the host", path,
                    m->host.doc.fault ? ": " : "", m->host.doc.fault ? m->host.doc.fault : "");
    }
    if (m->host.action == SECRET_MASK && edit->base && !m->host.by_contents) {
        document_open(&m->base, buf_text(edit->base), edit->base->len);
        m->base.everything = decision.everything;
        m->base.policy = m->host.doc.policy;
        format_scan(m->host.decision.format, &m->base);
    }
    return 0;
}

/* False if a span lies outside every field. */
static bool gather_secrets(struct merger *m)
{
    const struct span *spans = m->host.doc.spans.items;
    size_t next = 0, total = m->host.doc.spans.count;
    VEC_EACH (field, &m->host.view.fields) {
        size_t first = next;
        while (next < total && spans[next].start >= field->whole.start &&
               spans[next].end <= field->whole.end)
            next++;
        if (next > first)
            VEC_PUSH(&m->secrets, (struct secret){ field, spans + first, next - first });
    }
    return next == total;
}

int secret_host_view(const struct secret_rules *rules, const struct secret_key *key,
                     const struct secret_edit *edit, struct buf *out)
{
    AUTO(merger) struct merger m = { 0 };
    TRY(open_host(&m, rules, key, edit));
    if (m.host.action != SECRET_MASK) {
        if (edit->real)
            buf_add(out, edit->real->data, edit->real->len);
        return 0;
    }
    gather_secrets(&m);
    VEC_EACH (secret, &m.secrets) {
        struct range whole = secret->field->whole;
        if (has_field(&m.base, secret->field, m.host.doc.text))
            memcpy(m.host.masked.data + whole.start, m.host.doc.text + whole.start,
                   range_len(whole));
    }
    if (!encoding_write(m.host.doc.encoding, m.host.masked.data, m.host.masked.len, out))
        return fail(EINVAL, "a masked file is not valid UTF-16; edit it on the host");
    return 0;
}

/* Where a placeholder stands in a range of text, or NULL. A short one must be a word by itself. */
static const char *find_placeholder(const char *text, struct range in, const char *placeholder,
                                    size_t len)
{
    const char *start = text + in.start, *end = text + in.end;
    for (const char *at = start; (at = memmem(at, end - at, placeholder, len)); at++)
        if (len >= RESTORE_DISTINCT_MIN ||
            ((at == start || !is_alnum(at[-1])) && (at + len == end || !is_alnum(at[len]))))
            return at;
    return NULL;
}

/* The ways in which a merged field can be a secret's own, from the surest. Each appends what is to
 * stand in its place, if it is. */
typedef bool pairing(const struct merger *m, const struct secret *secret, const struct field *field,
                     struct buf *out);

static bool pair_moved(const struct merger *m, const struct secret *secret,
                       const struct field *field, struct buf *out)
{
    const struct field *own = secret->field;
    bool unquoted = field->inner.start - field->whole.start == field->whole.end - field->inner.end;
    bool was_whole = own->inner.start - own->whole.start == own->whole.end - own->inner.end;
    /* With only its quotes changed it gets its own back, which the real value may need. */
    if (!same_text(m->merged.text, field->whole, m->host.view.text, own->whole) &&
        !(unquoted && was_whole &&
          same_text(m->merged.text, field->inner, m->host.view.text, own->inner)))
        return false;
    buf_add(out, m->host.doc.text + own->whole.start, range_len(own->whole));
    return true;
}

static bool pair_unchanged(const struct merger *m, const struct secret *secret,
                           const struct field *field, struct buf *out)
{
    if (!same_key(field, secret->field))
        return false;
    if (!same_text(m->merged.text, field->whole, m->host.doc.text, secret->field->whole))
        return pair_moved(m, secret, field, out);
    buf_add(out, m->merged.text + field->whole.start, range_len(field->whole));
    return true;
}

/* The workspace left it alone, and it is the host's value that has changed. */
static bool pair_stale(const struct merger *m, const struct secret *secret,
                       const struct field *field, struct buf *out)
{
    const struct field *own = secret->field;
    if (own->kind != FIELD_KEYED || !same_key(field, own) ||
        !has_field(&m->base, field, m->merged.text) || has_field(&m->base, own, m->host.view.text))
        return false;
    buf_add(out, m->host.doc.text + own->whole.start, range_len(own->whole));
    return true;
}

static bool fill_around(const struct merger *m, const struct secret *secret,
                        const struct field *field, struct buf *out)
{
    struct range rest = field->whole;
    for (const struct span *span = secret->spans; span < secret->spans + secret->span_count;
         span++) {
        size_t len = span->end - span->start;
        const char *at =
            find_placeholder(m->merged.text, rest, m->host.view.text + span->start, len);
        if (!at)
            continue;
        buf_add(out, m->merged.text + rest.start, at - m->merged.text - rest.start);
        buf_add(out, m->host.doc.text + span->start, len);
        rest.start = at - m->merged.text + len;
    }
    if (rest.start == field->whole.start)
        return false;
    buf_add(out, m->merged.text + rest.start, range_len(rest));
    return true;
}

static bool pair_edited(const struct merger *m, const struct secret *secret,
                        const struct field *field, struct buf *out)
{
    return same_key(field, secret->field) && fill_around(m, secret, field, out);
}

/* Renamed, commented out or brought back from a comment. */
static bool pair_renamed(const struct merger *m, const struct secret *secret,
                         const struct field *field, struct buf *out)
{
    const struct field *own = secret->field;
    bool commented = (field->kind == FIELD_COMMENT) != (own->kind == FIELD_COMMENT);
    AUTO(buf) struct buf text = { 0 };
    if (!(commented ? fill_around : pair_moved)(m, secret, field, &text))
        return false;
    /* If the old key is still there this is a copy, and if the new one was, it is replaced. */
    VEC_EACH (other, &m->merged.fields)
        if (own->kind == FIELD_KEYED && same_key(other, own) && !strchr(own->name, '['))
            return false;
    VEC_EACH (other, &m->host.view.fields)
        if (field->kind == FIELD_KEYED && same_key(other, field) && !strchr(own->name, '['))
            return false;
    buf_add(out, text.data, text.len);
    return true;
}

static void pair_all(struct merger *m, pairing *pair, const char *hold)
{
    size_t count = m->merged.fields.count, next = 0;
    VEC_EACH (secret, &m->secrets) {
        /* Fields mostly keep their order, so the search goes on from the last pair. */
        for (size_t tried = 0; !secret->placed && tried < count; tried++) {
            size_t i = next++ % count;
            if (m->filled[i].data || !pair(m, secret, &m->merged.fields.items[i], &m->filled[i]))
                continue;
            secret->placed = true;
            if (hold)
                holds_add(&m->out->held, secret->field, hold);
        }
    }
}

static bool holds_placeholder(const struct merger *m, const struct field *field,
                              const struct document *spans_of, const char *masked)
{
    VEC_EACH (span, &spans_of->spans) {
        size_t len = span->end - span->start;
        if (len >= RESTORE_DISTINCT_MIN &&
            find_placeholder(m->merged.text, field->whole, masked + span->start, len))
            return true;
    }
    return false;
}

static const struct secret *secret_named(const struct merger *m, const struct field *field)
{
    const struct secret *found = NULL;
    VEC_EACH (secret, &m->secrets)
        if (field->kind == FIELD_KEYED && same_key(secret->field, field) &&
            (!found || !secret->placed))
            found = secret;
    return found;
}

/* A value that the workspace wrote itself, in an earlier merge, is its own to change. */
static bool is_own(const struct merger *m, const struct secret *secret)
{
    return has_field(&m->base, secret->field, m->host.doc.text);
}

/* Edited around the placeholder of a value that the host has since changed. */
static bool is_outdated(const struct merger *m, const struct secret *secret,
                        const struct field *field)
{
    return !secret->placed && holds_placeholder(m, field, &m->base, m->base.text);
}

static int judge_the_rest(struct merger *m, const char *path)
{
    for (size_t i = 0; i < m->merged.fields.count; i++) {
        const struct field *field = &m->merged.fields.items[i];
        if (m->filled[i].data)
            continue;
        const struct secret *secret = secret_named(m, field);
        bool copied = holds_placeholder(m, field, &m->host.doc, m->host.view.text);
        if (secret && !is_own(m, secret) && (copied || is_outdated(m, secret, field))) {
            AUTO(mem) char *name = text_safe(field->name);
            return fail(EINVAL,
                        "%s would get a placeholder in place of the real %s; "
                        "undo that edit, or make it on the host",
                        path, name);
        }
        if (has_field(&m->host.view, field, m->merged.text))
            continue;
        if (copied)
            holds_add(&m->out->warnings, field,
                      "holds a copy of a placeholder, not the real value");
        if (secret && secret->placed)
            holds_add(&m->out->held, field, "is set a second time, over its secret");
    }
    VEC_EACH (secret, &m->secrets) {
        if (secret->placed || is_own(m, secret))
            continue;
        bool kept = false;
        VEC_EACH (field, &m->merged.fields)
            kept |= field->kind == FIELD_KEYED && same_key(field, secret->field);
        holds_add(&m->out->held, secret->field,
                  kept ? "has its secret replaced" : "is deleted, with its secret");
    }
    return 0;
}

static bool has_conflict_markers(const struct document *doc)
{
    for (size_t at = 0; at < doc->len; at = document_next_line(doc, at))
        if (text_starts(doc->text + at, "<<<<<<< ") || text_starts(doc->text + at, ">>>>>>> "))
            return true;
    return false;
}

static int write_out(const struct merger *m, const char *path)
{
    AUTO(buf) struct buf text = { 0 };
    size_t at = 0;
    for (size_t i = 0; i < m->merged.fields.count; i++) {
        if (!m->filled[i].data)
            continue;
        buf_add(&text, m->merged.text + at, m->merged.fields.items[i].whole.start - at);
        buf_add(&text, m->filled[i].data, m->filled[i].len);
        at = m->merged.fields.items[i].whole.end;
    }
    buf_add(&text, m->merged.text + at, m->merged.len - at);
    AUTO(document) struct document result = { text.data, text.len };
    format_scan(m->host.decision.format, &result);
    if (result.fault || !encoding_write(m->merged.encoding, text.data, text.len, &m->out->text))
        return fail(EINVAL,
                    "the real values of %s do not fit the edited text; "
                    "make the edit on the host",
                    path);
    return 0;
}

static void hold_changes(const struct merger *m)
{
    AUTO(map) struct map secret_names = { 0 };
    VEC_EACH (secret, &m->secrets)
        map_put(&secret_names, secret->field->name, NULL);
    holds_find(&m->host.view, &m->merged, m->host.decision.format, &secret_names, &m->out->held);
}

static int restore(struct merger *m, const struct secret_edit *edit)
{
    AUTO(mem) char *path = text_safe(edit->path);
    bool has_secrets = m->host.doc.spans.count > 0;
    if (m->host.by_contents)
        return in_place_restore(&m->host, edit, path, m->out);
    document_open(&m->merged, buf_text(edit->merged), edit->merged->len);
    m->merged.everything = m->host.decision.everything;
    m->merged.policy = m->host.doc.policy;
    if (m->host.action != SECRET_MASK && m->host.decision.guess_format)
        m->host.decision.format = format_guess(edit->path, &m->merged);
    format_scan(m->host.decision.format, &m->merged);
    if (!has_secrets) {
        if (m->merged.fault && !m->host.decision.match.sniff &&
            m->host.decision.format != FORMAT_PEM)
            strings_adopt(&m->out->held, xformat("it cannot be checked: %s", m->merged.fault));
        hold_changes(m);
        buf_add(&m->out->text, edit->merged->data, edit->merged->len);
        return 0;
    }
    if (!m->translates && m->merged.encoding == m->host.doc.encoding && !m->merged.fault &&
        buf_equal(&m->merged.storage, &m->host.masked)) {
        buf_add(&m->out->text, edit->real->data, edit->real->len);
        return 0;
    }
    if (has_conflict_markers(&m->merged))
        return fail(EINVAL,
                    "%s holds secrets and cannot take conflict markers; "
                    "settle the conflict in the workspace",
                    path);
    if (m->merged.fault)
        return fail(EINVAL, "the secrets of %s cannot be put back: %s; fix it in the workspace",
                    path, m->merged.fault);
    if (!gather_secrets(m))
        return fail(EINVAL, "not every secret of %s belongs to a key; make the edit on the host",
                    path);
    m->filled = xcalloc(m->merged.fields.count, sizeof *m->filled);
    pair_all(m, pair_unchanged, NULL);
    pair_all(m, pair_stale, NULL);
    pair_all(m, pair_edited, "is changed around its secret");
    pair_all(m, pair_renamed, "has its secret moved to another key");
    TRY(judge_the_rest(m, path));
    hold_changes(m);
    return write_out(m, path);
}

int secret_restore(const struct secret_rules *rules, const struct secret_key *key,
                   const struct secret_edit *edit, struct secret_restored *out)
{
    *out = (struct secret_restored){ 0 };
    AUTO(merger) struct merger m = { .out = out };
    TRY(open_host(&m, rules, key, edit));
    if (m.host.by_contents ? m.host.action == SECRET_PASS
                           : m.host.decision.match.action != SECRET_INSPECT) {
        buf_add(&out->text, edit->merged->data, edit->merged->len);
        return 0;
    }
    int r = restore(&m, edit);
    if (r < 0)
        secret_restored_drop(out);
    strings_sort(&out->held);
    strings_sort(&out->warnings);
    return r;
}

int secret_translate(const struct secret_rules *earlier, const struct secret_rules *rules,
                     const struct secret_key *key, const struct secret_edit *edit, unsigned facts,
                     struct buf *out)
{
    AUTO(secret_restored) struct secret_restored restored = { 0 };
    AUTO(merger) struct merger m = { .out = &restored, .translates = true };
    AUTO(reading) struct reading now = { 0 };
    struct decision decision = rules_decide(rules, edit->path, facts | SECRET_SEARCH);
    decision.known = edit->known;
    reading_open(&now, decision, key, edit->path, buf_text(edit->real), edit->real->len);
    TRY(open_host(&m, earlier, key, edit));
    if (now.action == SECRET_HIDE || m.host.action != SECRET_MASK ||
        buf_equal(&now.masked, &m.host.masked)) {
        buf_add(out, buf_text(edit->merged), edit->merged->len);
        return 0;
    }
    if (now.action == SECRET_MASK)
        memcpy(m.host.doc.storage.data, now.masked.data, now.masked.len);
    TRY(restore(&m, edit));
    buf_add(out, buf_text(&restored.text), restored.text.len);
    return 0;
}

void secret_restored_drop(struct secret_restored *restored)
{
    buf_drop(&restored->text);
    strings_drop(&restored->held);
    strings_drop(&restored->warnings);
    *restored = (struct secret_restored){ 0 };
}
