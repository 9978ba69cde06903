/* JSON as editors' settings have it, with comments and trailing commas. jansson checks a copy that
 * has neither, and jsmn gives that copy's spans, which are the text's own. */
#define JSMN_STATIC
#define JSMN_PARENT_LINKS
#include <jsmn.h>

#include "secrets/formats/json.h"
#include "secrets/formats/trail.h"
#include "util/text.h"

/* Blanks what strict JSON has no place for. Brackets are counted here, as jansson recurses. */
static void make_strict(struct document *doc, char *strict)
{
    size_t depth = 0, comma = 0;
    for (size_t at = 0, next; at < doc->len; at = next) {
        char c = doc->text[at];
        next = comment_end(doc, at, COMMENT_SLASHES);
        if (next > at) {
            memset(strict + at, ' ', next - at);
            continue;
        }
        next = c == '"' ? document_closing(doc, at, doc->len, true) + 1 : at + 1;
        if (is_among(c, "[{") && ++depth > DOCUMENT_DEPTH_MAX)
            next = document_fail(doc, at, "it is nested more than 64 deep");
        if (is_among(c, "]}")) {
            depth -= depth > 0;
            if (comma)
                strict[comma] = ' ';
        }
        if (!is_space(c))
            comma = c == ',' ? at : 0;
    }
}

static json_t *parse(struct document *doc, const char *strict)
{
    json_error_t error;
    json_t *value = json_loadb(strict, doc->len,
                               JSON_DECODE_ANY | JSON_DECODE_INT_AS_REAL | JSON_ALLOW_NUL, &error);
    if (!value) /* its own message quotes the text */
        document_fail(doc, MAX(error.position, 1) - 1, "it is not valid JSON");
    return value;
}

static bool is_valid(struct document *doc, const char *strict)
{
    AUTO(json) json_t *value = parse(doc, strict);
    return value != NULL;
}

json_t *json_of_document(struct document *doc)
{
    AUTO(mem) char *strict = xmemdup(doc->text ?: "", doc->len);
    make_strict(doc, strict);
    return doc->fault ? NULL : parse(doc, strict);
}

/* Returns their number, or a negative one. */
static int tokenise(const char *text, size_t len, jsmntok_t **out)
{
    jsmn_parser parser;
    jsmn_init(&parser);
    int count = jsmn_parse(&parser, text, len, NULL, 0);
    *out = xcalloc(MAX(count, 1), sizeof **out);
    jsmn_init(&parser);
    return count < 0 ? count : jsmn_parse(&parser, text, len, *out, count);
}

/* Whether the key, or the value that the trail names, marks a file whose name proves nothing. */
static bool marks_composer(const struct trail *trail)
{
    const char *key = buf_text(&trail->name);
    return trail->format == &secret_formats[FORMAT_COMPOSER] && trail->depth == 1 &&
           (word_in(key, strlen(key), "http-basic bearer") || text_ends(key, "-oauth") ||
            text_ends(key, "-token"));
}

static bool marks_google(const struct trail *trail, struct range value)
{
    return strcasecmp(buf_text(&trail->name) + trail->key_start, "type") == 0 &&
           document_is(trail->doc, value, "service_account authorized_user");
}

static void scan_tokens(struct trail *trail, const jsmntok_t *tokens, int count)
{
    struct document *doc = trail->doc;
    size_t ends[DOCUMENT_DEPTH_MAX + 1] = { 0 }, done = 0;
    for (const jsmntok_t *token = tokens; token < tokens + count && !doc->fault; token++) {
        struct range inner = { token->start, token->end }, whole = inner;
        if (token->type == JSMN_STRING)
            whole = (struct range){ inner.start - 1, inner.end + 1 };
        while (trail->depth && ends[trail->depth] <= whole.start)
            trail_close(trail);
        comments_scan(doc, (struct range){ done, whole.start }, COMMENT_SLASHES);
        done = whole.end;
        doc->escapes = true;
        if (token->type == JSMN_OBJECT || token->type == JSMN_ARRAY) {
            trail_open(trail, whole.start, token->type == JSMN_ARRAY);
            done = whole.start;
            ends[trail->depth] = whole.end;
        } else if (token->type != JSMN_STRING) {
            if (!trail_literal(trail, whole))
                document_fail(doc, whole.start, "a number's exponent is too long");
        } else if (token->parent >= 0 && tokens[token->parent].type == JSMN_OBJECT) {
            trail_key(trail, inner, false);
            doc->recognised |= marks_composer(trail);
        } else {
            doc->recognised |= marks_google(trail, inner);
            trail_string(trail, whole, inner);
        }
    }
    if (!doc->fault)
        comments_scan(doc, (struct range){ done, doc->len }, COMMENT_SLASHES);
}

static bool describes(const char *key)
{
    return name_ends(key, strlen(key),
                     "type uri url domain region host port database user username email id");
}

/* One string of a setting's JSON. `own` is its key there, if it has one. */
static void mask_leaf(struct document *doc, const char *setting, const char *own, struct range leaf)
{
    if (value_secrecy(doc, own) != NAME_ORDINARY || describes(own))
        value_mask(doc, own, leaf, EXPOSE_LISTED);
    else if (value_secrecy(doc, setting) == NAME_ORDINARY || !*own ||
             shape_look(doc->text + leaf.start, range_len(leaf)) == LOOK_TOKEN)
        value_mask(doc, setting, leaf, EXPOSE_LISTED);
    else
        value_hide(doc, leaf, 0);
}

/* Takes the backslashes from escaped quotes, and leaves each string's contents in their place. */
static void unescape_quotes(char *text)
{
    for (bool opens = true; (text = strstr(text, "\\\"")); opens = !opens, text += 2) {
        text[0] = opens ? ' ' : '"';
        text[1] = opens ? '"' : ' ';
    }
}

/* The nearest key above a token that is at least so secret, or NULL. */
static char *key_above(const struct document *doc, const char *text, const jsmntok_t *tokens,
                       int at, enum secrecy least)
{
    while ((at = tokens[at].parent) >= 0) {
        if (tokens[at].type != JSMN_STRING)
            continue;
        char *key = xmemdup(text + tokens[at].start,
                            MIN(tokens[at].end - tokens[at].start, DOCUMENT_NAME_MAX));
        if (value_secrecy(doc, key) >= least)
            return key;
        free(key);
    }
    return NULL;
}

bool json_mask_setting(struct document *doc, const char *setting, struct range value)
{
    enum {
        LARGEST = 64 << 10
    };
    size_t len = range_len(value);
    if (doc->policy != POLICY_EVIDENCE || !len || len > LARGEST ||
        !is_among(doc->text[value.start], "[{"))
        return false;
    AUTO(mem) char *text = document_copy(doc, value);
    bool escapes = doc->escapes;
    if (escapes)
        unescape_quotes(text);
    AUTO(json) json_t *valid = json_loadb(text, len, JSON_DECODE_INT_AS_REAL, NULL);
    AUTO(mem) jsmntok_t *tokens = NULL;
    int count = valid ? tokenise(text, len, &tokens) : 0;
    for (int i = 1; i < count; i++) {
        const jsmntok_t *token = &tokens[i];
        struct range leaf = { value.start + token->start, value.start + token->end };
        AUTO(mem) char *own = key_above(doc, text, tokens, i, NAME_ORDINARY);
        AUTO(mem) char *secret = key_above(doc, text, tokens, i, NAME_SECRET);
        doc->escapes = true;
        if (tokens[token->parent].type == JSMN_OBJECT) {
            if (!shape_is_harmless(text + token->start, range_len(leaf)))
                value_hide(doc, leaf, SPAN_KNOWN);
        } else if (token->type == JSMN_STRING) {
            mask_leaf(doc, secret ?: setting, own ?: "", leaf);
        } else if (token->type == JSMN_PRIMITIVE && !is_letter(text[token->start])) {
            value_mask_number(doc, own && describes(own) ? own : secret ?: setting, leaf, EXPOSE_LISTED);
        }
    }
    doc->escapes = escapes;
    return count > 0;
}

void scan_json(struct document *doc, const struct format *format)
{
    AUTO(mem) char *strict = document_ascii(doc);
    make_strict(doc, strict);
    if (doc->fault || (!word_all(strict, doc->len, is_space) && !is_valid(doc, strict)))
        return;
    AUTO(mem) jsmntok_t *tokens = NULL;
    int count = tokenise(strict, doc->len, &tokens);
    if (count < 0) {
        document_fail(doc, 0, "it is not valid JSON");
        return;
    }
    AUTO(trail) struct trail trail = { doc, format };
    scan_tokens(&trail, tokens, count);
}
