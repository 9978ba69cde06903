#include "secrets/mask/mask.h"

#include "secrets/judge/exceptions.h"
#include "secrets/judge/settings.h"
#include "secrets/mask/reading.h"
#include "util/error.h"
#include "util/text.h"

/* Most JSON files are no credentials: tell without copying them. */
static bool is_suspect(const struct format *format, const char *data, size_t len)
{
    if (len > SECRET_SIZE_LIMIT)
        return true;
    if (len < 2 || (uint8_t)*data < 0xfe)
        return format->suspect(data, len);
    AUTO(document) struct document doc = { 0 };
    document_open(&doc, data, len);
    return format->suspect(doc.storage.data, doc.storage.len);
}

/* The masked text is scanned too: one that no longer parses is of no use to the app. */
void reading_make_view(struct reading *reading, const struct secret_key *key)
{
    if (reading->decision.wants_no_view || !key)
        return;
    struct secret_key own = *key;
    own.is_plain = reading->decision.released;
    document_mask(&reading->doc, &own, &reading->masked);
    reading->view =
        (struct document){ .text = reading->masked.data,
                           .len = reading->masked.len,
                           .policy = reading->by_contents ? POLICY_FIELDS : reading->doc.policy,
                           .everything = reading->doc.everything };
    if (reading->decision.format)
        format_scan(reading->decision.format, &reading->view);
    if (reading->view.fault && reading->decision.format < FORMAT_PAIRS)
        reading->doc.fault = xformat("it would not parse once masked (%s)", reading->view.fault);
}

static void judge_further(struct reading *reading, const char *path)
{
    const struct decision *decision = &reading->decision;
    struct document *doc = &reading->doc;
    settings_hide_tokens(doc);
    if (!decision->everything)
        exceptions_spare(doc, decision->rules);
    exceptions_repeat(doc, decision->facts & SECRET_TRACKED ? NULL : decision->known, true);
    exceptions_by_key(doc, decision->rules, path);
}

static void read_named(struct reading *reading, const struct secret_key *key, const char *path,
                       const char *data, size_t len)
{
    const struct decision decision = reading->decision;
    struct document *doc = &reading->doc;
    bool hidden = decision.match.action == SECRET_HIDE;
    bool sniff = !hidden && !decision.everything && secret_formats[decision.format].suspect;
    if (decision.match.action == SECRET_PASS ||
        (decision.match.sniff && len > SECRET_SNIFF_LIMIT) ||
        (sniff && !is_suspect(&secret_formats[decision.format], data, len)))
        return;
    document_open(doc, data, len);
    bool is_text = !doc->fault;
    doc->everything = decision.everything;
    doc->policy = decision.everything || decision.released ? POLICY_LISTED : POLICY_EVIDENCE;
    if (decision.guess_format)
        reading->decision.format = format_guess(path, doc);
    format_scan(reading->decision.format, doc);

    bool public = decision.format == FORMAT_PEM && !decision.everything;
    /* secrets/db.txt is all secret, unless a pipeline is yet to fill it in. */
    if (public && !hidden && text_ends(decision.match.rule, ".txt") && !decision.released) {
        struct range all = document_trim(doc, 0, doc->len);
        if (is_text && !memchr(doc->text + all.start, '\n', range_len(all)) &&
            shape_look(doc->text + all.start, range_len(all)) == LOOK_NOTHING)
            return;
        document_know(doc, doc->text + all.start, range_len(all));
        free(TAKE(doc->fault));
        hidden = true;
    }
    if (!hidden && !doc->fault && (public || (sniff && !doc->recognised)))
        return;
    hidden |= decision.backup || decision.format == FORMAT_PEM;
    if (!hidden && doc->fault && is_text && doc->policy == POLICY_EVIDENCE &&
        !secret_formats[decision.format].profile && decision.format != FORMAT_NETRC &&
        !rules_have_keys(decision.rules) && contents_are_harmless(doc))
        return;
    if (!hidden && !doc->fault && !decision.released)
        judge_further(reading, path);
    if (!hidden && !doc->fault)
        reading_make_view(reading, key);
    reading->action = hidden || doc->fault ? SECRET_HIDE : SECRET_MASK;
}

void reading_open(struct reading *reading, struct decision decision, const struct secret_key *key,
                  const char *path, const char *data, size_t len)
{
    *reading = (struct reading){ .decision = decision, .action = SECRET_PASS };
    read_named(reading, key, path, data, len);
    if (reading->action == SECRET_PASS && decision.kind.depth) {
        document_drop(&reading->doc);
        contents_read(reading, key, path, data, len);
    }
}

void reading_drop(struct reading *reading)
{
    document_drop(&reading->doc);
    document_drop(&reading->view);
    buf_drop(&reading->masked);
}

void secret_judge(const struct secret_rules *rules, const struct secret_key *key, const char *path,
                  unsigned facts, const char *data, size_t len, struct secret_verdict *out)
{
    secret_judge_knowing(rules, key, NULL, path, facts, data, len, out);
}

void secret_judge_knowing(const struct secret_rules *rules, const struct secret_key *key,
                          const struct secret_known *known, const char *path, unsigned facts,
                          const char *data, size_t len, struct secret_verdict *out)
{
    AUTO(reading) struct reading reading = { 0 };
    struct decision decision = rules_decide(rules, path, facts);
    decision.known = known;
    reading_open(&reading, decision, key, path, data ? data : "", len);
    *out = (struct secret_verdict){ .action = reading.action,
                                    .rule = decision.match.rule,
                                    .by_contents = reading.by_contents,
                                    .doubts = reading.doc.doubts.count };
    if (reading.action == SECRET_PASS) {
        out->rule = decision.match.action == SECRET_PASS ? out->rule : NULL;
        return;
    }
    out->format = secret_formats[reading.decision.format].name;
    if (reading.by_contents) {
        out->rule = reading.doc.spans.items->kind ?: "wsfs.maskKey";
        out->format = out->format ?: "text";
    }
    out->known = reading.doc.known;
    reading.doc.known = (struct strings){ 0 };
    if (reading.action == SECRET_MASK) {
        out->count = reading.doc.spans.count;
        if (encoding_write(reading.doc.encoding, reading.masked.data, reading.masked.len,
                           &out->masked))
            return;
        buf_drop(&out->masked);
        out->action = SECRET_HIDE;
        out->reason = xstrdup("it would not be valid UTF-16 once masked");
    } else if (decision.match.action != SECRET_HIDE && !decision.backup) {
        out->reason = TAKE(reading.doc.fault);
    }
}

void secret_read_values(const struct secret_rules *rules, const char *path, unsigned facts,
                        const struct buf *real, struct strings *out)
{
    AUTO(reading) struct reading reading = { 0 };
    struct decision decision = rules_decide(rules, path, facts);
    decision.wants_no_view = true;
    reading_open(&reading, decision, NULL, path, buf_text(real), real->len);
    if (reading.action != SECRET_PASS)
        strings_add_all(out, (const char *const *)reading.doc.known.items);
}

void secret_verdict_drop(struct secret_verdict *verdict)
{
    free(verdict->reason);
    buf_drop(&verdict->masked);
    strings_drop(&verdict->known);
    *verdict = (struct secret_verdict){ 0 };
}

void secret_template_read(const char *path, const char *data, size_t len,
                          struct secret_digests *out)
{
    AUTO(mem) char *copy = xstrdup(path_name(path));
    if (!file_kind_syntax(copy) && strrchr(copy, '.'))
        *strrchr(copy, '.') = '\0';
    enum format_id syntax = file_kind_syntax(copy);
    bool is_env = !syntax && strcasestr(path_name(path), "env");
    AUTO(document) struct document doc = { 0 };
    document_open(&doc, data, len);
    if (doc.fault)
        return;
    doc.policy = POLICY_EVIDENCE;
    if (is_env)
        format_scan(FORMAT_DOTENV, &doc);
    else
        contents_read_fields(&doc, syntax ?: FORMAT_PAIRS);
    if (!is_env)
        settings_judge(&doc, LOOK_WORDS);
    VEC_EACH (span, &doc.spans)
        VEC_PUSH(out, rules_stand_in_digest(doc.text + span->start, span->end - span->start));
}

bool secret_is_maskable(const char *path)
{
    return format_by_extension(path) != FORMAT_NONE;
}

static const struct field *last_named(const struct document *doc, const char *name)
{
    size_t len = strlen(name);
    for (size_t i = doc->fields.count; len && i--;) {
        const struct field *field = &doc->fields.items[i];
        size_t whole = strlen(field->name);
        if (text_ends(field->name, name) &&
            (whole == len || is_among(field->name[whole - len - 1], ".:")))
            return field;
    }
    return NULL;
}

int secret_file_value(const struct secret_key *key, const char *path, const struct buf *contents,
                      const char *name, struct buf *value, struct buf *placeholder)
{
    AUTO(secret_rules) struct secret_rules *rules = secret_rules_new();
    AUTO(reading) struct reading reading = { 0 };
    const char *parent = path_name(path);
    /* Only the name and its directory choose a format; the path may lie anywhere. */
    for (parent -= parent > path; *parent != '.' && parent > path && parent[-1] != '/';)
        parent--;
    struct decision decision = rules_decide(rules, *parent == '.' ? parent : path_name(path), 0);
    if (decision.match.action != SECRET_INSPECT || secret_formats[decision.format].suspect)
        decision = (struct decision){
            { SECRET_INSPECT }, .guess_format = true, .everything = true, .rules = rules
        };
    reading_open(&reading, decision, key, path, buf_text(contents), contents->len);
    if (reading.action != SECRET_MASK)
        return fail(EINVAL, "cannot read values from %s: %s", path,
                    reading.doc.fault ? reading.doc.fault : "it has no named values");
    const struct field *real = last_named(&reading.doc, name);
    const struct field *shown = last_named(&reading.view, name);
    if (!real || !shown)
        return fail(ENOENT, "%s has no value named %s", path, name);
    buf_puts(value, real->value);
    buf_puts(placeholder, shown->value);
    return 0;
}

bool secret_mask_setting(const struct secret_key *key, const char *name, const char *value,
                         struct buf *out, struct strings *known)
{
    AUTO(document) struct document doc = { .text = value, .len = strlen(value) };
    struct range all = { 0, doc.len };
    const char *dot = strrchr(name, '.'), *last = dot ? dot + 1 : name;
    const char *colon = strchr(value, ':');
    if (strcasecmp(last, "extraheader") == 0)
        value_mask(&doc, "", document_trim(&doc, colon ? colon + 1 - value : 0, doc.len),
                   EXPOSE_NOTHING);
    else if (name_ends_secret(last) && !name_ends(last, strlen(last), "key signingkey"))
        value_mask(&doc, last, all, EXPOSE_NOTHING);
    else if (!url_mask(&doc, all))
        sweep(&doc, all, SWEEP_TEXT);
    settings_hide_tokens(&doc);
    document_mask(&doc, key, out);
    for (size_t i = 0; known && i < doc.known.count; i++)
        strings_add(known, doc.known.items[i]);
    return doc.spans.count > 0;
}
