#include "secrets/known/known.h"

#include "secrets/judge/settings.h"
#include "secrets/known/matcher.h"
#include "secrets/mask/values.h"
#include "secrets/rules/rules.h"
#include "util/text.h"

enum {
    WRAPPED_MIN = 40
};

struct secret_known {
    struct matcher replaced;  /* values to replace in files, in each form */
    VEC(struct buf) standins; /* what each of those patterns becomes */
    struct matcher quoted;    /* short values, in each kind of quotes */
    VEC(struct buf) quoted_standins;
    struct matcher sought; /* all values, in each form */
    struct matcher placeholders;
    struct strings digests;
};

/* The characters that the value alone decides, when `offset` bytes come before it. */
static void write_base64(const char *value, size_t len, size_t offset, bool url, struct buf *out)
{
    AUTO(buf) struct buf shifted = { 0 }, text = { 0 };
    buf_add(&shifted, "\0\0", offset);
    buf_add(&shifted, value, len);
    encode_base64(shifted.data, shifted.len, &text);
    for (size_t i = (offset * 8 + 5) / 6; i < shifted.len * 8 / 6; i++) {
        char c = text.data[i];
        buf_putc(out, url && c == '+' ? '-' : url && c == '/' ? '_' : c);
    }
}

/* Without the high byte of the last character, so that ASCII is found in either byte order. */
static void write_utf16(const char *value, size_t len, struct buf *out)
{
    AUTO(buf) struct buf wide = { 0 };
    if (encoding_write(ENCODING_UTF16_LE, value, len, &wide))
        buf_add(out, wide.data + 2, wide.len - 3);
}

static void write_byte(enum secret_form form, char c, struct buf *out)
{
    bool in_url = form == FORM_PERCENT || form == FORM_QUERY || (form == FORM_PATH && c != '/');
    bool in_json = form == FORM_JSON_SLASHES || (form == FORM_JSON && c != '/');
    if (form == FORM_HEX || form == FORM_HEX_UPPER) {
        const char *digits = form == FORM_HEX ? "0123456789abcdef" : "0123456789ABCDEF";
        buf_add(out, (char[]){ digits[(uint8_t)c >> 4], digits[c & 15] }, 2);
    } else if (c == ' ' && (form == FORM_PLUS || form == FORM_QUERY)) {
        buf_putc(out, '+');
    } else if (in_url) {
        encode_percent(c, out);
    } else if (in_json && is_among(c, "/\"\\\n\r\t")) {
        buf_printf(out, "\\%c", c == '\n' ? 'n' : c == '\r' ? 'r' : c == '\t' ? 't' : c);
    } else {
        if (form == FORM_WIDE && out->len)
            buf_putc(out, '\0');
        buf_putc(out, c);
    }
}

void secret_form_write(enum secret_form form, const char *value, size_t len, struct buf *out)
{
    buf_resize(out, 0);
    if (form >= FORM_BASE64 && form < FORM_HEX)
        write_base64(value, len, (form - FORM_BASE64) % 3, form >= FORM_BASE64_URL, out);
    else if (form == FORM_UTF16)
        write_utf16(value, len, out);
    else
        for (size_t i = 0; i < len; i++)
            write_byte(form, value[i], out);
}

static void add_quoted(struct secret_known *known, const char *value, const char *placeholder)
{
    static const char *const quotes[][2] = {
        { "\"", "\"" }, { "'", "'" }, { "`", "`" }, { "\"", "\\\"" }
    };
    for (size_t i = 0; i < COUNT(quotes); i++) {
        AUTO(mem) char *pattern = xformat("%s%s%s", quotes[i][0], value, quotes[i][1]);
        struct buf standin = { 0 };
        buf_printf(&standin, "%s%s%s", quotes[i][0], placeholder, quotes[i][1]);
        matcher_add(&known->quoted, pattern, strlen(pattern));
        VEC_PUSH(&known->quoted_standins, standin);
    }
}

static void add_value(struct secret_known *known, const struct secret_key *key, const char *value)
{
    size_t len = strlen(value), first = known->sought.patterns.count;
    AUTO(buf) struct buf placeholder = { 0 }, written = { 0 };
    secret_placeholder(key, value, len, &placeholder);
    matcher_add(&known->placeholders, placeholder.data, len);
    if (len < SECRET_REPLACE_MIN)
        add_quoted(known, value, placeholder.data);
    for (enum secret_form form = 0; form < FORM_COUNT; form++) {
        secret_form_write(form, value, len, &written);
        bool repeat = false;
        for (size_t i = first; i < known->sought.patterns.count; i++)
            repeat |= buf_equal(&known->sought.patterns.items[i], &written);
        if (repeat || !matcher_add(&known->sought, written.data, written.len) ||
            len < SECRET_REPLACE_MIN || written.len >= SECRET_SIZE_LIMIT ||
            !matcher_add(&known->replaced, written.data, written.len))
            continue;
        struct buf standin = { 0 };
        secret_form_write(form, placeholder.data, len, &standin);
        if (standin.len != written.len) {
            buf_resize(&standin, 0);
            secret_placeholder(key, written.data, written.len, &standin);
        }
        VEC_PUSH(&known->standins, standin);
    }
}

/* Not the HMAC that the placeholder grows from, which is to stay unknown. */
static char *digest_of(const struct secret_key *key, const char *value)
{
    AUTO(buf) struct buf input = { 0 }, hex = { 0 };
    uint8_t digest[32];
    buf_printf(&input, "%cknown%c%s", '\0', '\0', value);
    secret_key_digest(key, input.data, input.len, digest);
    text_hex(&hex, digest, 16);
    return buf_take(&hex);
}

struct secret_known *secret_known_new(const struct secret_key *key, const struct strings *values)
{
    struct secret_known *known = xcalloc(1, sizeof *known);
    known->replaced.shortest = SECRET_REPLACE_MIN;
    known->quoted.shortest = known->sought.shortest = known->placeholders.shortest =
        SECRET_REDACT_MIN;
    AUTO(strings) struct strings distinct = { 0 };
    VEC_EACH (value, values)
        if (strlen(*value) >= SECRET_REDACT_MIN)
            strings_add(&distinct, *value);
    strings_sort(&distinct);
    VEC_EACH (value, &distinct) {
        add_value(known, key, *value);
        strings_adopt(&known->digests, digest_of(key, *value));
    }
    strings_sort(&known->digests);
    matcher_build(&known->replaced);
    matcher_build(&known->quoted);
    matcher_build(&known->sought);
    matcher_build(&known->placeholders);
    return known;
}

void secret_known_free(struct secret_known *known)
{
    if (!known)
        return;
    matcher_drop(&known->replaced);
    matcher_drop(&known->quoted);
    VEC_FREE(&known->quoted_standins, standin, buf_drop(standin));
    matcher_drop(&known->sought);
    matcher_drop(&known->placeholders);
    VEC_FREE(&known->standins, standin, buf_drop(standin));
    strings_drop(&known->digests);
    free(known);
}

bool secret_known_replaces(const struct secret_known *known)
{
    return known && known->standins.count + known->quoted_standins.count;
}

void secret_known_digests(const struct secret_known *known, struct strings *out)
{
    for (size_t i = 0; known && i < known->digests.count; i++)
        strings_add(out, known->digests.items[i]);
}

size_t secret_known_replace(const struct secret_known *known, char *data, size_t len, bool last,
                            bool own, size_t *count)
{
    if (!secret_known_replaces(known))
        return len;
    AUTO(vec) struct matches matches = { 0 };
    if (own)
        matcher_find(&known->quoted, data, len, &matches);
    VEC_EACH (match, &matches)
        match->pattern += known->standins.count;
    matcher_find(&known->replaced, data, len, &matches);
    matches_sort(&matches);
    size_t longest = MAX(known->replaced.longest, known->quoted.longest);
    size_t final = last ? len : len - MIN(len, longest - 1), done = 0;
    VEC_EACH (match, &matches) {
        /* One that begins in the tail waits, since it may be part of a longer one. */
        if (match->start >= final && match->start >= done)
            break;
        if (match->end <= done)
            continue;
        size_t from = MAX(match->start, done);
        const char *standin =
            match->pattern < known->standins.count
                ? known->standins.items[match->pattern].data
                : known->quoted_standins.items[match->pattern - known->standins.count].data;
        memcpy(data + from, standin + (from - match->start), match->end - from);
        done = match->end;
        ++*count;
    }
    return MAX(final, done);
}

void secret_known_copies(const struct secret_known *known, const char *data, size_t len,
                         struct matches *out)
{
    if (!known)
        return;
    size_t first = out->count;
    matcher_find(&known->quoted, data, len, out);
    for (size_t i = first; i < out->count; i++) {
        out->items[i].start++;
        out->items[i].end -= 1 + (data[out->items[i].end - 2] == '\\');
    }
    matcher_find(&known->replaced, data, len, out);
}

/* Where a byte of decoded text was. Each mark has the two offsets just after an escape. */
static size_t source_offset(const struct range *marks, size_t count, size_t at)
{
    size_t low = 0, high = count;
    while (low < high) {
        size_t middle = (low + high) / 2;
        if (marks[middle].start <= at)
            low = middle + 1;
        else
            high = middle;
    }
    return low ? at - marks[low - 1].start + marks[low - 1].end : at;
}

/* Appends what the escape at `at` stands for, and returns its length. */
static size_t read_escape(const char *data, size_t at, size_t len, struct buf *out)
{
    if (data[at] == '\\')
        return encoding_backslash(data + at, len - at, out);
    int byte = decode_percent_byte(data + at, len - at);
    size_t carriage = at && data[at - 1] == '\r', end = at - carriage;
    /* base64 and xxd wrap their output: a line break after a long run of digits is dropped. */
    if (data[at] == '\n' && end >= WRAPPED_MIN &&
        word_all(data + end - WRAPPED_MIN, WRAPPED_MIN, is_base64))
        buf_resize(out, out->len - carriage);
    else
        buf_putc(out, (char)(byte > 0 ? byte : data[at]));
    return byte > 0 ? 3 : 1;
}

/* Searches the text with one kind of escape read. */
static bool find_decoded(const struct secret_known *known, const char *data, size_t len, char mark,
                         struct matches *out)
{
    AUTO(buf) struct buf text = { 0 };
    AUTO(vec) VEC(struct range) marks = { 0 };
    size_t at = 0;
    for (const char *next; (next = memchr(data + at, mark, len - at));) {
        buf_add(&text, data + at, next - data - at);
        at = next - data;
        size_t lag = at - text.len;
        at += read_escape(data, at, len, &text);
        if (at - text.len != lag)
            VEC_PUSH(&marks, (struct range){ text.len, at });
    }
    if (!marks.count)
        return false;
    buf_add(&text, data + at, len - at);
    size_t first = out ? out->count : 0;
    bool found = matcher_find(&known->sought, text.data, text.len, out);
    for (size_t i = first; out && i < out->count; i++) {
        out->items[i].start = source_offset(marks.items, marks.count, out->items[i].start);
        out->items[i].end = source_offset(marks.items, marks.count, out->items[i].end);
    }
    return found;
}

static bool find_all(const struct secret_known *known, const char *data, size_t len,
                     struct matches *out)
{
    if (!known || !known->sought.patterns.count || !len)
        return false;
    bool found = matcher_find(&known->sought, data, len, out);
    for (const char *mark = "%\\\n"; *mark && (out || !found); mark++)
        found |= find_decoded(known, data, len, *mark, out);
    return found;
}

bool secret_known_found(const struct secret_known *known, const char *data, size_t len)
{
    return find_all(known, data, len, NULL);
}

size_t secret_known_reach(const struct secret_known *known)
{
    return known ? known->sought.longest * strlen("\\u0000") + WRAPPED_MIN : 0;
}

static void redact(struct buf *text, struct matches *matches)
{
    struct buf out = { 0 };
    size_t done = 0;
    matches_sort(matches);
    VEC_EACH (match, matches) {
        if (match->start >= done) {
            buf_add(&out, text->data + done, match->start - done);
            buf_puts(&out, SECRET_REDACTED);
            done = match->start;
        }
        for (; done < match->end; done++)
            if (is_break(text->data[done]))
                buf_putc(&out, text->data[done]);
    }
    buf_add(&out, text->data + done, text->len - done);
    buf_drop(text);
    *text = out;
}

bool secret_known_redact(const struct secret_known *known, struct buf *text)
{
    AUTO(vec) struct matches matches = { 0 };
    if (!find_all(known, text->data, text->len, &matches))
        return false;
    redact(text, &matches);
    return true;
}

bool secret_known_placeholder_found(const struct secret_known *known, const char *data, size_t len)
{
    return known && matcher_find(&known->placeholders, data, len, NULL);
}

void secret_redact_command(const struct secret_known *known, struct buf *text)
{
    AUTO(vec) struct matches matches = { 0 };
    AUTO(document)
    struct document doc = { buf_text(text), text->len, .references = REFERENCES_SHELL };
    find_all(known, text->data, text->len, &matches);
    sweep(&doc, (struct range){ 0, doc.len }, SWEEP_TEXT);
    settings_hide_tokens(&doc);
    VEC_EACH (span, &doc.spans)
        VEC_PUSH(&matches, (struct match){ span->start, span->end });
    if (matches.count)
        redact(text, &matches);
}
