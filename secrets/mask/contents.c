/* Reading a file that no rule names: it is masked only where its contents show a credential. */
#include "secrets/judge/exceptions.h"
#include "secrets/judge/names.h"
#include "secrets/judge/settings.h"
#include "secrets/mask/reading.h"
#include "secrets/vendors/vendors.h"
#include "util/text.h"

enum {
    /* As for git: a NUL among these bytes makes a file binary. */
    BINARY_START = 8000,
    LINES_SAMPLED = 40,
};

static bool is_wide(const char *data, size_t len)
{
    return len >= 2 && (uint8_t)*data >= 0xfe;
}

static bool is_setting(const char *line, size_t len)
{
    size_t at = text_starts(line, "export ") ? strlen("export ") : 0, start = at;
    while (at < len &&
           (is_identifier(line[at]) || is_among(line[at], ".-/\"") || (uint8_t)line[at] >= 0x80))
        at++;
    if (*line == '[' || *line == '-')
        return line[len - 1] == ']' || memchr(line, ':', len);
    while (at < len && is_blank(line[at]))
        at++;
    return at > start && at < len && is_among(line[at], "=:");
}

/* Whether most of its first lines are `key = value`, or it begins as JSON or XML does. */
static bool looks_like_settings(const struct document *doc, bool or_comments)
{
    size_t settings = 0, others = 0, at = document_skip(doc, 0, is_space);
    if (doc->text[at] == '{' || text_starts(doc->text + at, "<?xml"))
        return true;
    for (; at < doc->len && settings + others < LINES_SAMPLED;
         at = document_skip(doc, document_line_end(doc, at), is_space)) {
        if (is_among(doc->text[at], "#;") || text_starts(doc->text + at, "//"))
            continue;
        bool setting = is_setting(doc->text + at, document_line_end(doc, at) - at);
        settings += setting;
        others += !setting;
    }
    return settings > 2 * others || (or_comments && !others);
}

/* A file such as "db_password" or "token.txt", with one word in it. */
static bool is_lone_secret(const char *path, const char *text, size_t len)
{
    enum {
        LONE_MAX = 4096
    };
    const char *name = path_name(path), *dot = strrchr(name + 1, '.');
    size_t word = 0;
    while (word < MIN(len, LONE_MAX) && !is_space(text[word]))
        word++;
    bool bare = !dot || text_equal(dot, ".txt");
    return word < LONE_MAX && word_all(text + word, len - word, is_space) &&
           key_classify(name, bare && dot ? (size_t)(dot - name) : strlen(name)) >= KEY_SECRET;
}

static bool has_keys(const struct decision *decision, size_t len)
{
    return decision->kind.format &&
           (decision->kind.depth == SECRET_DEPTH_SETTINGS || len <= SECRET_SNIFF_LIMIT);
}

/* A long comment at its start says nothing either way. */
static bool may_be_settings(const char *path, const char *data, size_t len)
{
    enum {
        START = 2048
    };
    size_t mark = len >= 3 && memcmp(data, "\xef\xbb\xbf", 3) == 0 ? 3 : 0;
    AUTO(mem) char *start = xmemdup(data + mark, MIN(len - mark, START));
    return looks_like_settings(&(struct document){ start, strlen(start) }, len > START) ||
           is_lone_secret(path, data, len);
}

/* Most files have nothing: tell without copying them. */
static bool is_suspect(const struct decision *decision, const char *path, const char *data,
                       size_t len)
{
    if (is_wide(data, len))
        return true;
    /* A stray NUL does not make a file binary whose name says that it is text. */
    if (memchr(data, 0, MIN(len, BINARY_START)))
        return !decision->kind.is_doubtful;
    AUTO(vec) struct vendor_tokens tokens = { 0 };
    vendor_tokens_find(data, len, &tokens);
    return tokens.count || (has_keys(decision, len) &&
                            (!decision->kind.is_doubtful || may_be_settings(path, data, len)) &&
                            (rules_have_keys(decision->rules) || key_may_occur(data, len) ||
                             settings_may_embed(data, len) || is_lone_secret(path, data, len)));
}

static enum look least_masked(const struct decision *decision)
{
    return decision->facts & SECRET_TRACKED ? LOOK_TOKEN
           : decision->kind.is_program      ? LOOK_ODD
                                            : LOOK_WORDS;
}

void contents_read_fields(struct document *doc, enum format_id format)
{
    struct buf storage = doc->storage;
    struct document fresh = { doc->text, doc->len, storage, doc->encoding, POLICY_FIELDS };
    doc->storage = (struct buf){ 0 };
    document_drop(doc);
    *doc = fresh;
    if (format)
        format_scan(format, doc);
    doc->policy = POLICY_EVIDENCE;
}

static bool is_templated(const struct document *doc)
{
    return strstr(doc->text, "<%") || strstr(doc->text, "{{") || strstr(doc->text, "{%");
}

bool contents_parse(struct reading *reading, char **why)
{
    struct document *doc = &reading->doc;
    struct decision *decision = &reading->decision;
    enum format_id format = has_keys(decision, doc->len) ? decision->kind.format : FORMAT_NONE;
    char first = doc->text[document_skip(doc, 0, is_space)];
    bool is_guess = format == FORMAT_PAIRS;
    if (decision->kind.is_doubtful && !looks_like_settings(doc, false))
        format = FORMAT_NONE;
    else if (is_guess && is_among(first, "<{"))
        format = first == '<' ? FORMAT_XML : FORMAT_JSON;
    if (format && format != FORMAT_CODE && doc->len > SECRET_SIZE_LIMIT)
        format = FORMAT_PAIRS;
    contents_read_fields(doc, decision->format = format);
    AUTO(mem) char *fault = TAKE(doc->fault);
    if (fault && format != FORMAT_CODE)
        contents_read_fields(doc, decision->format = FORMAT_PAIRS);
    free(TAKE(doc->fault));
    /* A template is not yet what it is called, and has no syntax to keep. */
    if (why && !is_guess && !(decision->facts & SECRET_TRACKED) && !is_templated(doc))
        *why = TAKE(fault);
    return format != FORMAT_NONE && !decision->kind.is_program;
}

static void judge(struct reading *reading, const char *path)
{
    struct document *doc = &reading->doc;
    const struct decision *decision = &reading->decision;
    if (has_keys(decision, doc->len) && is_lone_secret(path, doc->text, doc->len) &&
        !doc->fields.count) {
        struct range all = document_trim(doc, 0, doc->len);
        AUTO(mem)
        char *name =
            xmemdup(path_name(path), strlen(path_name(path)) - (text_ends(path, ".txt") ? 4 : 0));
        document_field(doc, FIELD_KEYED, name, all, all);
    }
    if (decision->format || doc->fields.count)
        settings_judge(doc, least_masked(decision));
    settings_hide_tokens(doc);
    exceptions_spare(doc, decision->rules);
    exceptions_by_key(doc, decision->rules, path);
    if (!doc->spans.count)
        return;
    /* History has no known values, and a tracked file must be masked as its blob is. */
    exceptions_repeat(doc, decision->facts & SECRET_TRACKED ? NULL : decision->known, false);
    exceptions_by_key(doc, decision->rules, path);
}

/* What is no text cannot be masked. It is searched without its NULs, in case it is UTF-16. */
static void drop_nuls(struct document *doc)
{
    size_t kept = 0;
    for (size_t i = 0; i < doc->storage.len; i++)
        if (doc->storage.data[i])
            doc->storage.data[kept++] = doc->storage.data[i];
    buf_resize(&doc->storage, kept);
    doc->len = kept;
}

void contents_read(struct reading *reading, const struct secret_key *key, const char *path,
                   const char *data, size_t len)
{
    struct document *doc = &reading->doc;
    reading->by_contents = true;
    if (len > SECRET_TEXT_LIMIT || !is_suspect(&reading->decision, path, data, len))
        return;
    document_open_text(doc, data, len);
    AUTO(mem) char *binary = TAKE(doc->fault);
    if (binary && reading->decision.facts & SECRET_TRACKED)
        return;
    if (binary)
        drop_nuls(doc);
    AUTO(mem) char *fault = NULL;
    contents_parse(reading, &fault);
    judge(reading, path);
    if (!doc->spans.count)
        return;

    doc->fault = binary ? TAKE(binary) : TAKE(fault);
    if (!doc->fault)
        reading_make_view(reading, key);
    if (reading->decision.facts & SECRET_TRACKED)
        free(TAKE(doc->fault));
    reading->action = doc->fault ? SECRET_HIDE : SECRET_MASK;
}

bool contents_are_harmless(const struct document *broken)
{
    AUTO(document) struct document doc = { broken->text, broken->len };
    if (broken->len != broken->storage.len)
        return false;
    for (size_t at = 0; at < doc.len; at = document_next_line(&doc, at))
        if (!shape_is_harmless(doc.text + at, document_line_end(&doc, at) - at))
            return false;
    return !key_may_occur(doc.text, doc.len) && !settings_may_embed(doc.text, doc.len) &&
           strchr(doc.text, '=');
}
