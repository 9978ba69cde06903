#include "secrets/judge/settings.h"

#include <strings.h>

#include "secrets/formats/format.h"
#include "secrets/formats/pairs.h"
#include "secrets/judge/names.h"
#include "secrets/vendors/vendors.h"
#include "util/text.h"

#define UNDER_KEY "value under a secret key"
#define IN_URL "password in a URL"
#define HASH "hash of a password"

struct judge {
    struct document *doc;
    enum look least;
};

/* Generators leave settings commented out, with values that nobody uses. */
static bool is_commented_out(const struct document *doc, size_t at)
{
    enum {
        LEAD_MAX = 200
    };
    for (size_t left = LEAD_MAX; at && !is_break(doc->text[at - 1]); at--)
        if (!left--)
            return false;
    at = document_skip(doc, at, is_blank);
    return text_starts(doc->text + at, "# ") || text_starts(doc->text + at, "// ");
}

/* Where indentation is syntax, a value must keep that of its lines. */
static void accuse(const struct judge *judge, struct span span, enum look look)
{
    struct document *doc = judge->doc;
    if (look < judge->least || (judge->least == LOOK_TOKEN && is_commented_out(doc, span.start))) {
        span.look = look;
        VEC_PUSH(&doc->doubts, span);
        return;
    }
    for (size_t at = span.start, end; at < span.end; at = end + 1) {
        for (end = at; end < span.end && !is_break(doc->text[end]);)
            end++;
        struct range line = document_trim(doc, at, end);
        bool joined = end < span.end && range_len(line) && document_escaped(doc, line.end);
        size_t count = doc->spans.count;
        if (!text_starts(doc->text + line.start, "-----") || end - at == span.end - span.start)
            document_hide(doc, line.start, line.end - joined,
                          span.flags | (look >= LOOK_ODD ? SPAN_KNOWN : 0));
        if (doc->spans.count > count)
            doc->spans.items[count].kind = span.kind;
    }
}

/* The part of a value that is written out: not a scheme, nor a reference but for its fallback. */
static struct range literal_part(const struct document *doc, struct range value)
{
    value = value_without_scheme(doc, value);
    const char *text = doc->text + value.start;
    size_t len = range_len(value);
    if (len > 3 && text_starts(text, "${") && text[len - 1] == '}' &&
        (is_letter(text[2]) || is_among(text[2], "_{"))) {
        size_t at = 2 + strspn(text + 2, ALNUM "_.");
        bool editor = word_in(text + 2, at - 2, "env input file ssm self opt secret vault var");
        size_t skip =
            text[at] == ':' && is_among(text[at + 1], "-=") ? 2 : is_among(text[at], ":-");
        if (skip && !editor && text[at + 1] != '?')
            return (struct range){ value.start + at + skip, value.end - 1 };
        return (struct range){ value.end, value.end };
    }
    return value;
}

/* Such as "${A}-${B}", "$password", or a program's "{name}". */
static bool is_interpolated(const char *text, size_t len)
{
    if (len > 1 && *text == '$' && word_only(text + 1, len - 1, LOWER "_"))
        return true;
    for (const char *open = text; (open = memchr(open, '{', text + len - open)); open++) {
        size_t name = strspn(open + 1, ALNUM "_.: ");
        if (name && open + 1 + name < text + len && open[1 + name] == '}' &&
            shape_is_harmless(open + 1, name))
            return shape_look(text, len) < LOOK_TOKEN;
    }
    return false;
}

/* What forms, schemas and manifests have under such keys. */
static bool speaks_of_secret(const char *text, size_t len)
{
    AUTO(buf) struct buf copy = { 0 };
    text = word_as_ascii(text, &len, &copy);
    size_t first = MIN(strspn(text, LOWER UPPER), len), sign = is_among(*text, "^~<>=v");
    if (word_in(text, len,
                "string str text boolean number object read write inherit yes no on off "
                "optional hidden auto default enabled disabled latest") ||
        (word_in(text, first, "required nullable") && shape_is_harmless(text, len)))
        return true;
    if (word_all(text, len, is_digit))
        return len <= 3;
    if (len > sign && is_digit(text[sign]) && memchr(text, '.', len) &&
        (shape_is_harmless(text, len) || (sign && word_only(text, len, DIGITS "^~<>=.*| "))))
        return true;
    if (!shape_is_harmless(text, len) || strcspn(text, DIGITS) < len)
        return false;
    bool names = key_classify(text, len) > KEY_SUGGESTS;
    if (is_upper(*text) && memchr(text, ' ', len))
        return names || is_among(text[len - 1], ".:?!") || memmem(text, len, "assword", 7);
    return names && is_upper(*text) &&
           (word_in(text, len, "password token secret") ||
            (memchr(text, '_', len) && word_only(text, len, UPPER "_")));
}

/* RESET_PASSWORD: "resetPassword" is a constant, though password: "password" is not. */
static bool repeats_key(const char *name, size_t name_len, const char *text, size_t len)
{
    size_t words = 0;
    for (size_t start, own; len; name_len = own, len = start, words++) {
        start = name_previous_word(text, &len);
        own = name_previous_word(name, &name_len);
        if (len - start != name_len - own ||
            strncasecmp(text + start, name + own, len - start) != 0)
            return false;
    }
    return words > 1 && !name_len;
}

/* How a value must look to be a credential under a key of this class. */
static enum look least_under(enum key_class class)
{
    return class == KEY_ORDINARY ? LOOK_NEVER : class >= KEY_SECRET ? LOOK_WORDS : LOOK_TOKEN;
}

/* Returns whether the value is a credential. */
static bool judge_value(const struct judge *judge, const char *name, size_t name_len,
                        struct range value, enum look least)
{
    struct document *doc = judge->doc;
    enum key_class class = key_classify(name, name_len);
    /* Parsers and themes have tokens too. */
    bool vague = name_ends(name, name_len, "token") &&
                 !word_only(name, name_len, UPPER DIGITS "_") && name_len == strlen("token");
    least = MIN(least, vague ? LOOK_ODD : least_under(class));
    if (least == LOOK_NEVER)
        return false;
    value = literal_part(doc, value);
    const char *text = doc->text + value.start;
    size_t len = range_len(value);
    enum look look = shape_look(text, len);
    if (look < least || url_scheme(doc, value.start, value.end) || is_interpolated(text, len) ||
        speaks_of_secret(text, len) ||
        (look == LOOK_WORDS && word_all(text, len, is_letter) &&
         repeats_key(name, name_len, text, len)) ||
        (name_ends(name, name_len, "pass") && memchr(name, ' ', name_len)) ||
        (look == LOOK_WORDS && name_ends(name, name_len, "pass passwd") &&
         name_len <= strlen("passwd") && memchr(text, ' ', len)) ||
        (class < KEY_PASSWORD && len < 8 && word_all(text, len, is_digit)))
        return false;
    /* Keys have what is public beside them, and their bodies are masked as such. */
    if (memmem(text, len, "-----BEGIN ", 11) || text_starts(text, "ssh-") ||
        text_starts(text, "pk_"))
        return false;
    if (look >= judge->least || look > LOOK_WORDS || class == KEY_PASSWORD)
        accuse(judge, (struct span){ value.start, value.end, .kind = UNDER_KEY }, look);
    return true;
}

static void judge_inside(const struct judge *judge, const struct field *field)
{
    enum {
        PASSES_MAX = 64 /* without it, a=a=a=... takes quadratic time */
    };
    const struct document *doc = judge->doc;
    const char *text = doc->text + field->inner.start;
    size_t len = range_len(field->inner), reread = 0;
    if (!key_may_occur(text, len))
        return;
    bool comment = field->kind == FIELD_COMMENT;
    bool lines = comment || memchr(text, '\n', len);
    struct pair_reader reader = { doc,
                                  text_starts(text, "<%") ? PAIRS_CODE
                                  : lines                 ? PAIRS_LINES
                                                          : PAIRS_INLINE,
                                  field->inner, field->inner.start };
    for (struct key_pair pair; pair_next(&reader, &pair);) {
        const char *value = doc->text + pair.inner.start;
        size_t size = range_len(pair.inner);
        /* Prose has colons too. */
        bool assigned = !comment && doc->text[pair.whole.start - 1] == '=';
        if (assigned || shape_look(value, size) > LOOK_WORDS ||
            value_without_scheme(doc, pair.inner).start > pair.inner.start)
            if (judge_value(judge, doc->text + pair.key.start, range_len(pair.key), pair.inner,
                            LOOK_NEVER))
                continue;
        /* A=b;Password=c is one value until it is looked into. */
        if ((reread += size) / PASSES_MAX <= len)
            reader.at = MAX(pair.key.end, pair.inner.start);
    }
}

static size_t parent_length(const char *name)
{
    const char *dot = strrchr(name, '.');
    return dot ? dot - name : 0;
}

static bool is_sibling(const struct field *field, const struct field *other)
{
    size_t len = parent_length(field->name);
    return parent_length(other->name) == len && memcmp(field->name, other->name, len) == 0;
}

static bool is_called(const struct field *field, const char *list)
{
    return name_ends(field->name, strlen(field->name), list);
}

/* The sibling that names this value, as in { "key": "password", "value": ... }; or NULL. */
static const struct field *find_label(const struct document *doc, const struct field *field)
{
    enum {
        NEAR = 4
    };
    if (!is_called(field, "value string val"))
        return NULL;
    ptrdiff_t own = field - doc->fields.items;
    for (ptrdiff_t step = -1; step <= 1; step += 2) {
        for (ptrdiff_t i = own + step;
             i >= 0 && i < (ptrdiff_t)doc->fields.count && labs(i - own) <= NEAR; i += step) {
            const struct field *other = &doc->fields.items[i];
            if (other->kind == FIELD_COMMENT)
                continue;
            if (!is_sibling(field, other) || text_equal(other->name, field->name))
                break;
            if (is_called(other, "key name"))
                return other;
        }
    }
    return NULL;
}

/* All the data of a Kubernetes Secret is secret. Its `kind` may come after that. */
static bool is_secret_manifest(const struct document *doc, const struct field *start)
{
    for (const struct field *field = start + 1; field < doc->fields.items + doc->fields.count;
         field++)
        if (text_equal(field->name, "kind") || text_equal(field->name, "apiVersion"))
            return text_equal(field->value, "Secret");
    return false;
}

static enum look least_by_place(const struct field *field, bool in_manifest)
{
    size_t parent = parent_length(field->name);
    if (in_manifest &&
        (text_starts(field->name, "data.") || text_starts(field->name, "stringData.")))
        return strchr(field->value, '\n') && *field->name == 's' ? LOOK_NEVER : LOOK_ODD;
    if (name_ends(field->name, parent, "passwords"))
        return LOOK_ODD;
    if (is_called(field, "id name url uri path file version email region") ||
        strcasestr(field->name + parent, "public"))
        return LOOK_NEVER;
    return field->is_argument                                                  ? LOOK_ODD
           : name_ends(field->name, parent, "secrets tokens keys credentials") ? LOOK_TOKEN
                                                                               : LOOK_NEVER;
}

static void judge_fields(const struct judge *judge)
{
    struct document *doc = judge->doc;
    bool in_manifest = false;
    VEC_EACH (field, &doc->fields) {
        if (text_equal(field->name, "apiVersion"))
            in_manifest = is_secret_manifest(doc, field);
        else if (text_equal(field->name, "kind"))
            in_manifest = text_equal(field->value, "Secret");
        const struct field *label = find_label(doc, field);
        const char *name = label ? label->value : field->name;
        /* A list under "secrets" or "token" mostly has names. */
        struct judge own = { doc, field->kind == FIELD_ITEM && !field->is_argument
                                      ? MAX(judge->least, LOOK_ODD)
                                      : judge->least };
        doc->escapes = field->has_escapes;
        if (judge->least >= LOOK_TOKEN &&
            (strstr(field->name, ".example.") || strstr(field->name, ".examples.") ||
             text_ends(field->name, ".example")))
            continue;
        if (strstr(field->name, "encryptedData.") ||
            !judge_value(&own, name, strlen(name), field->inner,
                         least_by_place(field, in_manifest)))
            judge_inside(judge, field);
    }
}

/* Whether a word there has no key of its own that would speak for it. */
static bool is_unclaimed(const struct document *doc, struct range word)
{
    const struct field *field = document_field_at(doc, word.start);
    size_t sign = field ? field->whole.start : 0;
    while (sign && is_blank(doc->text[sign - 1]))
        sign--;
    return !document_touches(doc, word) &&
           ((sign && is_among(doc->text[sign - 1], ",|?")) || !field ||
            field->kind != FIELD_KEYED || range_len(field->inner) > range_len(word) ||
            is_called(field, "default fallback"));
}

/* The first token-like word that follows on the line, or an empty range. */
static struct range token_after(const struct document *doc, size_t at)
{
    enum {
        REACH = 80,
        TOKEN_MIN = 16
    };
    for (size_t last = at + REACH, end; at < MIN(last, doc->len) && !is_break(doc->text[at]);
         at = MAX(end, at + 1)) {
        end = document_span(doc, at, ALNUM "_+/-");
        if (end - at >= TOKEN_MIN && is_among(doc->text[at - 1], "\"' =") &&
            (!doc->text[end] || is_among(doc->text[end], "\"'= \r\n")) &&
            shape_look(doc->text + at, end - at) == LOOK_TOKEN)
            return (struct range){ at, end };
    }
    return (struct range){ at, at };
}

/* Programs have endless ways to give a setting a fallback: fetch("PASSWORD") { "..." }. */
static void judge_followers(const struct judge *judge)
{
    struct document *doc = judge->doc;
    AUTO(vec) VEC(struct range) found = { 0 };
    document_finish(doc);
    for (size_t at = 0, end; at < doc->len; at = end + 1) {
        end = document_skip(doc, at, is_identifier);
        if (end - at < strlen("token") || !key_may_occur(doc->text + at, end - at) ||
            key_classify(doc->text + at, end - at) < KEY_SECRET)
            continue;
        struct range word = token_after(doc, end);
        if (range_len(word) && !document_touches(doc, (struct range){ end, word.start }) &&
            is_unclaimed(doc, word))
            VEC_PUSH(&found, word);
        end = range_len(word) ? word.end : end;
    }
    size_t doubted = doc->doubts.count;
    VEC_EACH (word, &found) {
        bool is_new = true;
        for (size_t i = 0; i < MIN(doubted, 1000); i++)
            is_new &=
                doc->doubts.items[i].end <= word->start || doc->doubts.items[i].start >= word->end;
        if (is_new)
            accuse(judge, (struct span){ word->start, word->end, .kind = UNDER_KEY }, LOOK_TOKEN);
    }
}

static void judge_urls(const struct judge *judge)
{
    enum {
        URL_MAX = 2048
    };
    struct document *doc = judge->doc;
    for (const char *at = doc->text; (at = strchr(at, ':')); at++) {
        size_t mark = text_starts(at, "://") ? 3 : text_starts(at, ":\\/\\/") ? 5 : 0;
        size_t start = at - doc->text + mark, end = start;
        while (mark && end < MIN(doc->len, start + URL_MAX) && !is_space(doc->text[end]) &&
               doc->text[end] != '"' && !text_starts(doc->text + end, "://"))
            end++;
        struct range password = url_password(doc, (struct range){ start, end });
        /* A token may be the user. Sentry's is public. */
        size_t user = document_span(doc, start, ALNUM "_-");
        if (mark && doc->text[user] == '@' &&
            shape_look(doc->text + start, user - start) == LOOK_TOKEN &&
            !memmem(doc->text + user, end - MIN(user, end), "sentry", 6))
            password = (struct range){ start, user };
        password = literal_part(doc, password);
        const char *text = doc->text + password.start;
        size_t len = range_len(password);
        enum look look = shape_look(text, len);
        /* A program may be putting it together. */
        bool joined = memmem(text, len, "' ", 2) || memmem(text, len, "'+", 2) ||
                      memmem(text, len, "'.", 2) || word_in(text, len, "%s {} pass password");
        if (look && !is_interpolated(text, len) && !(joined && judge->least > LOOK_WORDS))
            accuse(judge, (struct span){ password.start, password.end, SPAN_IN_URL, IN_URL }, look);
    }
}

/* user:password@tcp(host), as Go's MySQL driver has it, and Oracle's user/password@host. */
static void judge_sources(const struct judge *judge)
{
    struct document *doc = judge->doc;
    for (const char *at = doc->text; (at = strstr(at, "@tcp(")); at++) {
        size_t end = at - doc->text, start = end;
        for (size_t i = end; i-- && !is_among(doc->text[i], " \t\r\n\"'(");)
            start = doc->text[i] == ':' ? i + 1 : start;
        enum look look = shape_look(doc->text + start, end - start);
        if (look && !is_interpolated(doc->text + start, end - start) && doc->text[start] != '%')
            accuse(judge, (struct span){ start, end, SPAN_IN_URL, IN_URL }, look);
    }
    for (const char *at = doc->text; (at = strstr(at, "oracle:thin:")); at++) {
        size_t start = document_span(doc, at - doc->text, ALNUM "_:$") + 1;
        size_t len = doc->text[start - 1] == '/' ? strcspn(doc->text + start, "@\"' \r\n") : 0;
        if (len && doc->text[start + len] == '@' && shape_look(doc->text + start, len))
            accuse(judge, (struct span){ start, start + len, SPAN_IN_URL, IN_URL },
                   shape_look(doc->text + start, len));
    }
}

/* The length of the mark that begins a hash at `at`, or 0. */
static size_t hash_mark(const char *at)
{
    static const char *const marks[] = {
        "$1$",     "$2a$",   "$2b$",    "$2y$",     "$5$",    "$6$",    "$7$",
        "$y$",     "$apr1$", "$argon2", "$scrypt$", "$P$",    "$H$",    "$S$",
        "$pbkdf2", "{SHA}",  "{SSHA}",  "$$2a$$",   "$$2b$$", "$$2y$$", "$$apr1$$",
    };
    for (size_t i = 0; i < COUNT(marks); i++)
        if (at[1] == marks[i][1] && text_starts(at, marks[i]))
            return strlen(marks[i]);
    return 0;
}

/* Its marks and costs stay, so that it is still read as a hash. */
static void judge_hashes(const struct judge *judge)
{
    enum {
        PART_MIN = 8,
        DIGEST_MIN = 22
    };
    struct document *doc = judge->doc;
    for (const char *at = doc->text; (at = strpbrk(at, "${")); at++) {
        size_t mark = hash_mark(at), start = at - doc->text + mark;
        if (!mark && at - doc->text >= 13 && text_starts(at - 13, "pbkdf2_sha256$"))
            mark = 1, start++;
        size_t end = mark ? document_span(doc, start, ALNUM "./+$=,") : start;
        while (end > start && is_among(doc->text[end - 1], ",$"))
            end--;
        const char *last = memrchr(doc->text + start, '$', end - start);
        size_t digest = last ? (size_t)(last + 1 - doc->text) : start;
        at = doc->text + MAX(end, start + 1) - 1;
        if (end - digest < DIGEST_MIN || shape_look(doc->text + digest, end - digest) < LOOK_TOKEN)
            continue;
        for (size_t stop; start < end; start = stop + 1) {
            stop = MIN(start + strcspn(doc->text + start, "$"), end);
            if (start == digest ||
                (stop - start >= PART_MIN && !memchr(doc->text + start, '=', stop - start)))
                accuse(judge, (struct span){ start, stop, .kind = HASH }, LOOK_TOKEN);
        }
    }
}

void settings_judge(struct document *doc, enum look least)
{
    struct judge judge = { doc, least };
    doc->escapes = true;
    doc->references = REFERENCES_NONE;
    judge_urls(&judge);
    judge_sources(&judge);
    judge_hashes(&judge);
    judge_fields(&judge);
    judge_followers(&judge);
}

bool settings_may_embed(const char *text, size_t len)
{
    const char *end = text + len;
    for (const char *at = text; (at = memchr(at, '@', end - at)); at++) {
        const char *start = at;
        while (start > text && !is_space(start[-1]) && start[-1] != ':' && start[-1] != '@')
            start--;
        if (start > text && start[-1] == ':')
            return true;
    }
    for (const char *at = text; (at = memchr(at, '$', end - at)); at++)
        if (hash_mark(at) || (at > text && at[-1] == '6'))
            return true;
    return memmem(text, len, "SHA}", 4) || memmem(text, len, ":thin:", 6);
}

static void hide_token(struct document *doc, size_t start, size_t end, unsigned flags,
                       const char *kind)
{
    size_t count = doc->spans.count;
    document_hide(doc, start, end, flags | SPAN_VENDORS);
    if (doc->spans.count > count)
        doc->spans.items[count].kind = kind;
}

void settings_hide_tokens(struct document *doc)
{
    AUTO(vec) struct vendor_tokens tokens = { 0 };
    vendor_tokens_find(doc->text, doc->len, &tokens);
    document_finish(doc);
    doc->escapes = false;
    size_t earlier = doc->spans.count, next = 0;
    VEC_EACH (token, &tokens) {
        while (next < earlier && doc->spans.items[next].end < token->end)
            next++;
        struct span *last = next < earlier ? &doc->spans.items[next] : NULL;
        /* A webhook's URL has lost its token, and can keep its slashes. */
        bool covered = last && last->start < token->end;
        if (token->doubtful) {
            if (!covered)
                VEC_PUSH(&doc->doubts, (struct span){ token->start, token->end, .kind = token->kind,
                                                      LOOK_TOKEN });
        } else if (covered && (last->start <= token->start || last->flags & SPAN_IN_URL)) {
            last->flags |= SPAN_VENDORS;
            last->kind = token->kind;
        } else if (!token->is_key) {
            hide_token(doc, token->start, token->end, SPAN_KNOWN, token->kind);
        } else {
            for (size_t at = token->start, run; (run = vendor_key_run(doc->text, &at, token->end));
                 at += run)
                hide_token(doc, at, at + run, 0, token->kind);
        }
    }
    if (tokens.count)
        pem_know_keys(doc, doc->text);
    document_finish(doc);
}
