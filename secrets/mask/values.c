#include "secrets/mask/values.h"

#include "secrets/formats/format.h"
#include "secrets/judge/names.h"
#include "util/encode.h"
#include "util/text.h"

/* Bounds the search for a closing bracket, which would otherwise be quadratic. */
enum {
    REFERENCE_MAX = 1024
};

static size_t identifier_end(const char *text, size_t at, size_t end)
{
    if (at < end && is_digit(text[at]))
        return at;
    while (at < end && is_identifier(text[at]))
        at++;
    return at;
}

static size_t bracket_end(const char *text, size_t open, size_t end, char close)
{
    size_t depth = 0;
    for (size_t at = open; at < MIN(end, open + REFERENCE_MAX); at++) {
        depth += text[at] == text[open];
        if (text[at] == close && !--depth)
            return at + 1;
    }
    return 0;
}

/* Where the fallback of the ${NAME:-fallback} at `at` begins, or 0 if it has none. */
static size_t fallback_start(const char *text, size_t at, size_t end)
{
    if (text[at] != '$' || at + 2 >= end || text[at + 1] != '{')
        return 0;
    size_t after = identifier_end(text, at + 2, end);
    if (after == at + 2)
        return 0;
    after += text[after] == ':';
    return after < end && is_among(text[after], "-=+?") ? after + 1 : 0;
}

static size_t braced_end(const struct document *doc, size_t at, size_t end)
{
    const char *text = doc->text;
    size_t close = bracket_end(text, at + 1, end, '}'), after = identifier_end(text, at + 2, end);
    if (!close)
        return at;
    /* Editors write ${env:NAME} and ${input:name}. */
    bool editor = text[after] == ':' && word_in(text + at + 2, after - at - 2, "env input") &&
                  word_only(text + after + 1, close - after - 2, ALNUM "_-.");
    bool plain = after > at + 2 && after + 1 == close;
    /* Some dotenv files are sourced: ${ADDRESS#*@}, ${FILE%.txt} */
    bool trimmed = doc->policy != POLICY_LISTED && after > at + 2 && is_among(text[after], "/#%") &&
                   word_only(text + at + 2, after - at - 2, UPPER DIGITS "_") &&
                   shape_look(text + after + 1, close - after - 2) <= LOOK_WORDS;
    bool shell = doc->references == REFERENCES_SHELL;
    return plain || editor || trimmed || shell || fallback_start(text, at, close) ? close : at;
}

size_t value_reference_end(const struct document *doc, size_t at, size_t end)
{
    const char *text = doc->text;
    if ((text[at] != '$' && text[at] != '`') || at + 1 >= end || !doc->references ||
        document_escaped(doc, at))
        return at;
    if (at && text[at - 1] == '$' && doc->references == REFERENCES_BRACED)
        return at; /* "$${" is how HCL and compose write a literal "${" */
    if (text[at] == '$' && text[at + 1] == '{')
        return braced_end(doc, at, end);
    if (doc->references != REFERENCES_SHELL)
        return at;
    if (text[at] == '`') {
        size_t close = document_closing(doc, at, end, true);
        return close < end ? close + 1 : at;
    }
    if (text[at + 1] == '(') {
        size_t close = bracket_end(text, at + 1, end, ')');
        return close ? close : at;
    }
    if (is_digit(text[at + 1]) || is_among(text[at + 1], "@*?"))
        return at + 2;
    size_t after = identifier_end(text, at + 1, end);
    return after > at + 1 ? after : at;
}

/* How the literal pieces between references are treated. */
struct literals {
    const char *key;
    unsigned flags;
    bool hide;           /* whatever they are */
    bool fallbacks_only; /* the others were dealt with */
};

/* What joins references, or goes on from one: the ":" and "/bin" of ${HOST}:${PORT}/bin. */
static bool continues_reference(const char *piece, size_t len)
{
    if (word_only(piece, len, "/:.,-_@= "))
        return true;
    return *piece == '/' && word_only(piece, len, ALNUM "/:.-_") && !word_is_token(piece, len);
}

enum secrecy value_secrecy(const struct document *doc, const char *key)
{
    if (doc->policy == POLICY_LISTED)
        return name_secrecy(key, strlen(key));
    enum key_class class = key_classify(key, strlen(key));
    return class >= KEY_WEAK ? NAME_SECRET : class ? NAME_SUGGESTIVE : NAME_ORDINARY;
}

bool value_is_ordinary(const struct document *doc, const char *key, struct range value)
{
    const char *text = doc->text + value.start;
    size_t len = range_len(value);
    if (word_is_listed(key, text, len))
        return true;
    if (doc->policy == POLICY_LISTED || !shape_is_harmless(text, len))
        return false;
    /* DB_PASSWORD_READONLY=tigerlily4821, but not PASSWORD_ALGORITHM=argon2id */
    if (strcasestr(key, "passw") && key_classify(key, strlen(key)) == KEY_MENTIONS &&
        len > strlen("argon2id") && word_all(text, len, is_alnum) &&
        shape_look(text, len) == LOOK_ODD)
        return false;
    /* BASIC_AUTH=admin:sesame */
    return (key_classify(key, strlen(key)) != KEY_SUGGESTS &&
            !name_ends(key, strlen(key), "login users userinfo")) ||
           (shape_look(text, len) <= LOOK_WORDS && !memchr(text, ':', len) &&
            !memchr(text, '=', len));
}

static void mask_literal(struct document *doc, const struct literals *how, struct range piece,
                         bool after_reference)
{
    const char *text = doc->text + piece.start;
    size_t len = range_len(piece);
    if (!how->hide) {
        if (word_is_listed(how->key, text, len) ||
            (after_reference && continues_reference(text, len)))
            return;
        /* A piece has no references, so this goes no deeper. */
        enum references references = doc->references;
        doc->references = REFERENCES_NONE;
        bool done = url_mask(doc, piece);
        /* Words can spell out a secret: "user=me password=sesame". */
        if (!done && (done = value_is_ordinary(doc, how->key, piece)))
            sweep(doc, piece, SWEEP_TEXT);
        doc->references = references;
        if (done)
            return;
    }
    document_hide(doc, piece.start, piece.end, how->flags);
}

static bool is_echo_end(char c)
{
    return is_among(c, "|;&<>$`");
}

/* A command stays, but not a token that it is given, nor the secret of PASSWORD=$(echo secret). */
static void mask_command(struct document *doc, struct range command, const struct literals *how)
{
    const char *text = doc->text;
    size_t at = document_skip(doc, command.start + (text[command.start] == '('), is_blank);
    struct range name = { at, document_skip(doc, at, is_letter) };
    doc->references = REFERENCES_BRACED;
    sweep(doc, command, SWEEP_WORDS);
    doc->references = REFERENCES_SHELL;
    if (!how->hide || !document_is(doc, name, "echo printf"))
        return;
    for (size_t end = at = name.end; end < command.end && !is_echo_end(text[at]); at = end + 1) {
        for (end = at; end < command.end && !is_space(text[end]) && !is_quote(text[end]) &&
                       !is_echo_end(text[end]);)
            end++;
        if (!document_is(doc, (struct range){ at, end }, "-n -e %s %s\\n"))
            document_hide(doc, at, end, how->flags);
        if (is_echo_end(text[end]))
            break;
    }
}

static void mask_literals(struct document *doc, struct range value, const struct literals *outer)
{
    struct {
        size_t end;
        struct literals how;
    } open[DOCUMENT_DEPTH_MAX] = { { value.end, *outer } };
    size_t depth = 0, start = value.start;
    bool after_reference = false;
    for (size_t at = start;;) {
        size_t end = open[depth].end, next = at < end ? value_reference_end(doc, at, end) : at;
        if (at < end && next == at) {
            at++;
            continue;
        }
        struct literals how = open[depth].how;
        if (at > start && (depth || !how.fallbacks_only))
            mask_literal(doc, &how, (struct range){ start, at }, after_reference);
        size_t fallback = at < end ? fallback_start(doc->text, at, next) : 0;
        after_reference = !fallback;
        if (at >= end) {
            if (!depth--)
                return;
            next = at + 1;
        } else if (fallback) {
            if (++depth == COUNT(open)) {
                document_fail(doc, at, "references are nested more than 64 deep");
                return;
            }
            if (doc->policy == POLICY_LISTED
                    ? name_secrecy(doc->text + at, fallback - at) == NAME_SECRET
                    : key_classify(doc->text + at, fallback - at) >= KEY_WEAK)
                how = (struct literals){ how.key, SPAN_KNOWN, true };
            open[depth].end = next - 1;
            open[depth].how = how;
            next = fallback;
        } else if (doc->references == REFERENCES_SHELL && next > at + 3 &&
                   !is_identifier(doc->text[next - 1])) {
            mask_command(doc, (struct range){ at + 1, next - 1 }, &how);
        }
        start = at = next;
    }
}

void value_hide(struct document *doc, struct range value, unsigned flags)
{
    mask_literals(doc, value, &(struct literals){ "", flags, .hide = true });
}

void value_mask_defaults(struct document *doc, struct range value)
{
    if (doc->references)
        mask_literals(doc, value, &(struct literals){ "", .fallbacks_only = true });
}

struct range value_without_scheme(const struct document *doc, struct range value)
{
    size_t end = MIN(document_skip(doc, value.start, is_letter), value.end);
    if (end + 1 < value.end && doc->text[end] == ' ' &&
        document_is(doc, (struct range){ value.start, end }, "bearer basic token"))
        value.start = end + 1;
    return value;
}

/* A name such as KEY_FILE or AUTH_PROVIDER speaks of a secret, and seldom holds one. */
static bool worth_knowing(const char *key, enum secrecy secrecy, const char *value, size_t len)
{
    if (secrecy == NAME_ORDINARY)
        return false;
    if (name_ends(key, strlen(key), "file path dir name header type algorithm domain prefix"))
        return !memchr(value, '/', len) && word_is_token(value, len);
    return secrecy == NAME_SECRET || name_ends(key, strlen(key), "auth authorization pw psw") ||
           word_is_token(value, len);
}

/* What is hidden whole may have a known value inside it, as a connection string does. */
static void know_inside(struct document *doc, struct range value)
{
    size_t spans = doc->spans.count;
    sweep(doc, value, SWEEP_TEXT);
    doc->spans.count = spans;
}

/* A public key or a certificate alone, also in base64 once more. Programs parse these at start-up.
 */
static bool is_public_key(const char *text, size_t len)
{
    AUTO(buf) struct buf block = { 0 };
    if (text_starts(text, "-----BEGIN "))
        encoding_unescape(text, len, &block);
    else if (!text_starts(text, "LS0tLS1CRUdJTi") || !decode_base64(text, len, &block))
        return false;
    AUTO(document) struct document pem = { buf_text(&block), strlen(buf_text(&block)) };
    scan_pem(&pem, NULL);
    return !pem.fault && pem.len == block.len;
}

/* Under any key. What may have a fallback or a command in it is looked into. */
static bool is_no_secret(const struct document *doc, struct range value)
{
    const char *text = doc->text + value.start;
    size_t len = range_len(value);
    if (doc->policy != POLICY_EVIDENCE)
        return false;
    return is_public_key(text, len) ||
           (shape_look(text, len) == LOOK_NOTHING && !memchr(text, '{', len) &&
            !memchr(text, '(', len) && !memchr(text, '`', len) && !memmem(text, len, "://", 3) &&
            (*text == '.' || shape_is_harmless(text, len)));
}

void value_mask(struct document *doc, const char *key, struct range value, enum exposure exposure)
{
    if (doc->policy == POLICY_FIELDS || is_no_secret(doc, value))
        return;
    if (exposure < EXPOSE_LISTED) {
        sweep(doc, value, exposure == EXPOSE_TEXT ? SWEEP_TEXT : SWEEP_WORDS);
        return;
    }
    enum secrecy secrecy = exposure == EXPOSE_NOTHING ? NAME_SECRET : value_secrecy(doc, key);
    if (secrecy != NAME_SECRET && url_mask(doc, value)) {
        value_mask_defaults(doc, value);
        return;
    }
    value = value_without_scheme(doc, value);
    const char *text = doc->text + value.start;
    bool known =
        worth_knowing(key, MAX(secrecy, name_secrecy(key, strlen(key))), text, range_len(value));
    /* SESSION_KEY=shop_session is masked for its key, but is no secret where else it stands. */
    if (doc->policy == POLICY_EVIDENCE && exposure == EXPOSE_LISTED &&
        key_classify(key, strlen(key)) < KEY_SECRET)
        known &= shape_look(text, range_len(value)) > LOOK_WORDS;
    mask_literals(doc, value,
                  &(struct literals){ key, known ? SPAN_KNOWN : 0, secrecy == NAME_SECRET });
    know_inside(doc, value);
}

void value_mask_lines(struct document *doc, const char *key, struct range value,
                      enum exposure exposure)
{
    struct range text = document_trim(doc, value.start, value.end);
    const char *start = doc->text + text.start;
    size_t len = range_len(text);
    if (exposure < EXPOSE_LISTED || (!memchr(start, '\n', len) && !memchr(start, '\r', len))) {
        value_mask(doc, key, text, exposure);
        return;
    }
    if (is_no_secret(doc, text))
        return;
    if (exposure == EXPOSE_LISTED && value_secrecy(doc, key) != NAME_SECRET &&
        value_is_ordinary(doc, key, text)) {
        sweep(doc, text, SWEEP_TEXT);
        return;
    }
    for (size_t at = text.start; at < text.end; at = document_next_line(doc, at)) {
        size_t end = MIN(document_line_end(doc, at), text.end);
        struct range line = document_trim(doc, at, end);
        value_hide(doc, line, 0);
    }
    if (exposure == EXPOSE_NOTHING || value_secrecy(doc, key) == NAME_SECRET)
        document_know(doc, start, len);
    know_inside(doc, text);
}

void value_pair(struct document *doc, const char *key, struct range whole)
{
    const char *text = doc->text;
    bool quoted = range_len(whole) >= 2 && is_quote(text[whole.start]) &&
                  text[whole.end - 1] == text[whole.start];
    struct range inner = { whole.start + quoted, whole.end - quoted };
    if (document_field(doc, FIELD_KEYED, key, whole, inner))
        value_mask(doc, key, inner, EXPOSE_LISTED);
}

void value_stray(struct document *doc, struct range text)
{
    if (!range_len(text) || !document_field(doc, FIELD_STRAY, "", text, text))
        return;
    document_hide(doc, text.start, text.end, SPAN_UNPADDED);
    know_inside(doc, text);
}

void value_mask_number(struct document *doc, const char *key, struct range value,
                       enum exposure exposure)
{
    bool secret = exposure == EXPOSE_NOTHING || value_secrecy(doc, key) == NAME_SECRET;
    if (exposure < EXPOSE_LISTED || (!secret && value_is_ordinary(doc, "", value)))
        return;
    for (size_t at = value.start; at < value.end && !is_among(doc->text[at], "eE"); at++) {
        size_t end = MIN(document_skip(doc, at, is_digit), value.end);
        document_hide(doc, at, end, secret ? SPAN_KNOWN : 0);
        at = MAX(at + 1, end) - 1;
    }
}
