/* Secrets in comments, command lines and other free text. */
#include "secrets/mask/values.h"

enum {
    SWEPT_NAME_MAX = 128
};

struct sweeper {
    struct document *doc;
    struct range line;
    enum sweep how;
};

static bool is_word_byte(char c)
{
    return is_base64(c) || c == '_' || c == '-' || c == '.';
}

static size_t skip(const struct sweeper *s, size_t at, bool (*test)(char))
{
    while (at < s->line.end && test(s->doc->text[at]))
        at++;
    return at;
}

static char byte_at(const struct sweeper *s, size_t at)
{
    return at >= s->line.start && at < s->line.end ? s->doc->text[at] : '\0';
}

/* The length of the quote at `at`, which is escaped if the text is itself a string. */
static size_t quote_length(const struct sweeper *s, size_t at)
{
    if (is_quote(byte_at(s, at)))
        return 1;
    return byte_at(s, at) == '\\' && is_quote(byte_at(s, at + 1)) ? 2 : 0;
}

/* The end of a word as a shell would part it, or of the quotes that `quote` opened before it. */
static size_t argument_end(const struct sweeper *s, size_t at, char quote)
{
    for (; at < s->line.end; at++) {
        char c = s->doc->text[at];
        if (quote ? c == quote : is_blank(c) || is_quote(c))
            break;
        if (c == '\\' && s->doc->escapes && quote_length(s, at) &&
            (!quote || s->doc->text[at + 1] == quote))
            break;
        at += c == '\\' && at + 1 < s->line.end;
    }
    return at;
}

static struct range argument(const struct sweeper *s, size_t at, char quote)
{
    size_t opening = quote_length(s, at);
    if (opening)
        quote = s->doc->text[at + opening - 1];
    return (struct range){ at + opening, argument_end(s, at + opening, quote) };
}

bool sweep_is_secret_option(const char *word, size_t len)
{
    if (len < 3 || len > SWEPT_NAME_MAX || *word != '-' || memchr(word, '=', len))
        return false;
    AUTO(mem) char *name = xmemdup(word, len);
    return strncmp(name, "--no-", 5) != 0 &&
           (name_ends_secret(name) || name_ends(name, len, "auth bearer cookie pat"));
}

/* What follows "--token", "Bearer" or curl's "-u". Returns its end, or 0. */
static size_t sweep_argument(const struct sweeper *s, struct range word)
{
    struct document *doc = s->doc;
    const char *text = doc->text + word.start;
    bool login = document_is(doc, word, "-u --user --proxy-user");
    bool scheme = document_is(doc, word, "bearer basic");
    size_t at = skip(s, word.end, is_blank);
    if (at == word.end || byte_at(s, at) == '-' ||
        !(login || scheme || sweep_is_secret_option(text, range_len(word))))
        return 0;
    struct range value = argument(s, at, 0);
    const char *start = doc->text + value.start, *colon = memchr(start, ':', range_len(value));
    if (scheme && !word_is_token(start, range_len(value)))
        return 0;
    if (login && (!colon || url_scheme(doc, value.start, value.end) ||
                  word_all(start, colon - start, is_digit)))
        return 0;
    if (login && !word_is_token(start, colon - start))
        value.start += colon - start + 1;
    value_hide(doc, value, SPAN_KNOWN);
    return value.end;
}

/* Prose has colons too, so "name: value" counts only for what reads as a key or a header. */
static bool colon_assigns(const struct sweeper *s, struct range name, bool quoted, bool secret)
{
    const char *text = s->doc->text + name.start;
    size_t len = range_len(name);
    if (s->how == SWEEP_COMMENT)
        return secret || quoted || memchr(text, '_', len);
    return secret && (quoted || memchr(text, '-', len) ||
                      document_is(s->doc, name, "authorization cookie apikey"));
}

/* Where the `code span` of a comment that `at` lies in ends, or 0. */
static size_t code_span_end(const struct sweeper *s, size_t at)
{
    enum {
        REACH = 200
    };
    size_t marks = 0;
    if (at - s->line.start > REACH)
        return 0;
    for (size_t i = s->line.start; i < at; i++)
        marks += s->doc->text[i] == '`';
    const char *end = memchr(s->doc->text + at, '`', MIN(s->line.end - at, REACH));
    return marks % 2 && end ? end - s->doc->text : 0;
}

/* What follows "name=" or "name:". Returns its end, or 0. */
static size_t sweep_assignment(const struct sweeper *s, struct range name)
{
    struct document *doc = s->doc;
    bool comment = s->how == SWEEP_COMMENT;
    size_t quoted = quote_length(s, name.end), sign = skip(s, name.end + quoted, is_blank);
    char mark = byte_at(s, sign);
    if (mark != '=' && mark != ':')
        return 0;
    name.start = name.end - MIN(range_len(name), SWEPT_NAME_MAX);
    bool secret = name_secrecy(doc->text + name.start, range_len(name)) != NAME_ORDINARY;
    bool spaced = mark == ':' || sign > name.end;
    size_t at = comment || spaced ? skip(s, sign + 1, is_blank) : sign + 1;
    if (mark == ':' ? !colon_assigns(s, name, quoted, secret) : !secret && !comment)
        return 0;
    if (mark == '=' && byte_at(s, at) == '=') /* a comparison, a rule, or base64's padding */
        return 0;

    char before = byte_at(s, name.start - 1);
    struct range value = argument(s, at, is_quote(before) && !quoted ? before : 0);
    if (!quote_length(s, at) && (comment || (mark == ':' && !quoted && !is_quote(before))))
        value = document_trim(doc, at, s->line.end);
    /* Instructions: "run `artisan key:generate`", "get a token: https://..." */
    if (comment && doc->policy == POLICY_EVIDENCE) {
        size_t close = code_span_end(s, sign);
        if (close)
            value = (struct range){ MIN(value.start, close), MIN(value.end, close) };
        if (mark == ':' &&
            (url_scheme(doc, at, value.end) ||
             (close && at == sign + 1 && word_only(doc->text + at, close - at, LOWER "-:"))))
            return 0;
    }
    AUTO(mem) char *key = document_copy(doc, name);
    size_t first = skip(s, value.start, is_letter);
    if (comment) {
        value_mask(doc, key, value, EXPOSE_LISTED);
    } else if (name_ends_secret(key) ||
               (doc->policy == POLICY_LISTED || value_secrecy(doc, key) == NAME_SECRET
                    ? !word_is_listed("", doc->text + value.start, range_len(value))
                    : !value_is_ordinary(doc, key, value))) {
        if (first < value.end && doc->text[first] == ' ' &&
            document_is(doc, (struct range){ value.start, first }, "bearer basic token"))
            value.start = first + 1;
        size_t part = value.start; /* in a connection string, a semicolon ends the password */
        while (part < value.end && doc->text[part] != ';')
            part++;
        if (part < value.end)
            document_know(doc, doc->text + value.start, part - value.start);
        bool known =
            name_ends_secret(key) || word_is_token(doc->text + value.start, range_len(value));
        value_hide(doc, value, known ? SPAN_KNOWN : 0);
    }
    return MAX(value.end, sign + 1);
}

static size_t sweep_url(const struct sweeper *s, size_t at)
{
    char before = byte_at(s, at - 1);
    size_t end = at;
    /* A quote may be part of a password, unless one opened the URL or no '@' follows. */
    while (end < s->line.end && !is_blank(s->doc->text[end]))
        end++;
    const char *sign = memrchr(s->doc->text + at, '@', end - at);
    end = argument_end(s, sign && !is_quote(before) ? (size_t)(sign - s->doc->text) : at, 0);
    while (end > at && is_among(s->doc->text[end - 1], ".,;)>]"))
        end--;
    return url_mask(s->doc, (struct range){ at, end }) ? end : 0;
}

static bool is_padding(char c)
{
    return c == '=';
}

/* Returns the word's end if any of it was a token, or 0. */
static size_t sweep_token(const struct sweeper *s, struct range word)
{
    const char *text = s->doc->text;
    size_t padded = skip(s, word.end, is_padding);
    bool assigned = padded < s->line.end && !is_blank(text[padded]) && !quote_length(s, padded);
    bool twice = padded == word.end + 2 && s->how == SWEEP_COMMENT && padded == s->line.end;
    if (!assigned && padded <= word.end + 2)
        word.end = padded;
    while (word.end > word.start && text[word.end - 1] == '.')
        word.end--;
    if (twice || (s->how != SWEEP_TEXT && word_is_token(text + word.start, range_len(word)) &&
                  !value_is_ordinary(s->doc, "", word) && !(assigned && padded > word.end))) {
        document_hide(s->doc, word.start, word.end, 0);
        return word.end;
    }
    for (size_t at = word.start; at < word.end; at++) {
        if ((at == word.start || !is_alnum(text[at - 1])) &&
            word_is_vendor_token(text + at, word.end - at)) {
            document_hide(s->doc, at, word.end, 0);
            return word.end;
        }
    }
    return 0;
}

static size_t sweep_word(const struct sweeper *s, size_t at)
{
    struct range word = { at, skip(s, at, is_word_byte) };
    size_t end = url_scheme(s->doc, at, s->line.end) ? sweep_url(s, at) : 0;
    if (!end && byte_at(s, word.end) == ':' && byte_at(s, word.end + 1) == '/') {
        size_t scheme = word.end; /* the end of a longer word: -Durl/https://... */
        while (scheme > at && is_letter(s->doc->text[scheme - 1]))
            scheme--;
        end = scheme > at && url_scheme(s->doc, scheme, s->line.end) ? sweep_url(s, scheme) : 0;
    }
    if (end)
        return end;
    size_t token = sweep_token(s, word);
    if (!(end = sweep_assignment(s, word)))
        end = sweep_argument(s, word);
    return MAX(MAX(end, token), word.end);
}

void sweep(struct document *doc, struct range text, enum sweep how)
{
    for (size_t at = text.start; doc->policy != POLICY_FIELDS && at < text.end; at++) {
        struct sweeper s = { doc, { at, at }, how };
        while (s.line.end < text.end && !is_break(doc->text[s.line.end]))
            s.line.end++;
        while (at < s.line.end) {
            size_t next = value_reference_end(doc, at, s.line.end);
            if (next > at)
                value_mask_defaults(doc, (struct range){ at, next });
            else if (is_word_byte(doc->text[at]))
                next = sweep_word(&s, at);
            else
                next += 1 + (doc->escapes && doc->text[at] == '\\');
            at = MIN(next, s.line.end);
        }
    }
}

void sweep_comment(struct document *doc, struct range text)
{
    enum references references = doc->references;
    doc->escapes = false;
    doc->references = REFERENCES_BRACED;
    text = document_trim(doc, text.start, text.end);
    if (range_len(text) && document_field(doc, FIELD_COMMENT, "", text, text))
        sweep(doc, text, SWEEP_COMMENT);
    doc->references = references;
}

void sweep_label(struct document *doc, struct range text)
{
    size_t spans = doc->spans.count;
    /* npm leaves the scheme out: //user:password@host/:_authToken */
    const char *start = doc->text + text.start, *sign = memrchr(start, '@', range_len(text));
    const char *colon = sign ? memchr(start, ':', sign - start) : NULL;
    if (colon && strncmp(start, "//", 2) == 0 && sign[-1] != '/')
        document_hide(doc, colon + 1 - doc->text, sign - doc->text, SPAN_KNOWN | SPAN_IN_URL);
    sweep(doc, text, SWEEP_TEXT);
    if (doc->spans.count > spans)
        document_field(doc, FIELD_STRAY, "", text, text);
}

void sweep_between(struct document *doc, struct range text)
{
    size_t spans = doc->spans.count;
    sweep(doc, text, SWEEP_WORDS);
    if (doc->spans.count > spans)
        document_field(doc, FIELD_STRAY, "", text, text);
}

size_t comment_end(struct document *doc, size_t at, unsigned kinds)
{
    const char *text = doc->text + at;
    bool slash = kinds & COMMENT_SLASHES && *text == '/';
    if ((kinds & COMMENT_HASH && *text == '#') || (slash && text[1] == '/'))
        return document_line_end(doc, at);
    if (!slash || text[1] != '*')
        return at;
    const char *close = memmem(text + 2, doc->len - at - 2, "*/", 2);
    return close ? (size_t)(close + 2 - doc->text)
                 : document_fail(doc, at, "a comment is never closed");
}

size_t comment_scan(struct document *doc, size_t at, unsigned kinds)
{
    size_t end = comment_end(doc, at, kinds);
    if (end == at || doc->fault)
        return end;
    bool hash = doc->text[at] == '#', closed = !hash && doc->text[at + 1] == '*';
    sweep_comment(doc, (struct range){ at + (hash ? 1 : 2), end - (closed ? 2 : 0) });
    return end;
}

void comments_scan(struct document *doc, struct range gap, unsigned kinds)
{
    for (size_t at = gap.start, end; at<gap.end; at = end> at ? end : at + 1)
        end = comment_scan(doc, at, kinds);
}
