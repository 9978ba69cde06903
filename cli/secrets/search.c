#include "cli/secrets/search.h"

#include "secrets/known/search.h"
#include "secrets/mask/document.h"
#include "secrets/mask/report.h"
#include "secrets/rules/rules.h"
#include "secrets/rules/words.h"
#include "secrets/vendors/vendors.h"
#include "util/text.h"

enum {
    CHUNK = 1 << 20,
    OVERLAP = 8 << 10, /* more than any likely secret's length */
    LARGE = 4 << 20,
};

#define KNOWN_KIND "value from a credential file"

struct chunk {
    const char *path, *data;
    size_t len;
    size_t fresh;  /* what begins after this is left to the next chunk */
    uint64_t line; /* of the first byte */
};

static uint64_t count_lines(const char *data, size_t len)
{
    uint64_t count = 0;
    for (const char *p = data; (p = memchr(p, '\n', data + len - p)); p++)
        count++;
    return count;
}

static void add_sighting(struct search *search, const struct chunk *chunk, size_t at,
                         const char *kind, const char *key)
{
    for (size_t i = search->sightings.count; i--;) {
        struct sighting *seen = &search->sightings.items[i];
        if (!text_equal(seen->path, chunk->path))
            break;
        if (text_equal(seen->kind, kind) && text_equal(seen->key, key)) {
            seen->count++;
            return;
        }
    }
    VEC_PUSH(&search->sightings,
             (struct sighting){ xstrdup(chunk->path), kind, xstrdup(key),
                                chunk->line + count_lines(chunk->data, at), 1 });
}

/* A placeholder has its token's shape. The pattern may match only the start of it. */
static bool is_placeholder(const struct search *search, const struct chunk *chunk,
                           struct range found)
{
    while (found.end < chunk->len &&
           (is_base64(chunk->data[found.end]) || is_among(chunk->data[found.end], "_-.=")))
        found.end++;
    return secret_known_placeholder_found(search->secrets->known, chunk->data + found.start,
                                          found.end - found.start);
}

static void find_known(struct search *search, const struct chunk *chunk,
                       struct secret_search *values)
{
    secret_search_feed(values, chunk->data, chunk->fresh);
    secret_search_end(values);
    if (!values->real)
        return;
    const struct buf *window = &values->window;
    AUTO(buf) struct buf redacted = { 0 };
    buf_add(&redacted, window->data, window->len);
    secret_known_redact(search->secrets->known, &redacted);
    size_t at = 0;
    while (at < MIN(window->len, redacted.len) && window->data[at] == redacted.data[at])
        at++;
    /* The value may have begun in an earlier chunk, so its line is counted back from the end. */
    uint64_t line = chunk->line + count_lines(chunk->data, chunk->fresh) -
                    count_lines(window->data + at, window->len - at);
    VEC_PUSH(&search->sightings,
             (struct sighting){ xstrdup(chunk->path), KNOWN_KIND, xstrdup(""), line, 1 });
}

/* A private key is reported at its first line. */
static size_t first_byte(const struct chunk *chunk, const struct vendor_token *token)
{
    size_t at = token->start;
    while (token->is_key && at && !text_starts(chunk->data + at, "-----BEGIN "))
        at--;
    return at;
}

static void find_tokens(struct search *search, const struct chunk *chunk,
                        struct vendor_tokens *tokens)
{
    vendor_tokens_find(chunk->data, chunk->len, tokens);
    VEC_EACH (token, tokens)
        if (token->start < chunk->fresh &&
            !is_placeholder(search, chunk, (struct range){ token->start, token->end }))
            add_sighting(search, chunk, first_byte(chunk, token), token->kind, "");
}

/* In a masked file, what is token-like is a placeholder. */
static void find_signs(struct search *search, const struct chunk *chunk, const struct attr *attr,
                       const struct vendor_tokens *tokens)
{
    AUTO(vec) struct secret_signs signs = { 0 };
    secret_find_signs(search->secrets->rules, chunk->path,
                      attr->marks & MARK_TRACKED ? SECRET_TRACKED : 0, chunk->data, chunk->len,
                      &signs);
    size_t next = 0;
    VEC_EACH (sign, &signs) {
        while (next < tokens->count && tokens->items[next].end <= sign->start)
            next++;
        bool is_token = next < tokens->count && tokens->items[next].start < sign->end;
        if (!is_token && !(attr->marks & MARK_MASKED && sign->is_token_like) &&
            sign->end <= chunk->len &&
            !is_placeholder(search, chunk, (struct range){ sign->start, sign->end }))
            add_sighting(search, chunk, sign->start, sign->kind, sign->key);
    }
}

/* Only a tracked file that no rule names can be masked and still show a password. */
static bool is_wholly_masked(const struct search *search, const char *path, const struct attr *attr)
{
    if (!(attr->marks & MARK_MASKED))
        return false;
    const struct scan_finding *finding = scan_report_find(search->report, path);
    return !finding || !scan_finding_is_in_git(finding);
}

static int search_file(struct search *search, struct view *view, const char *path,
                       const struct attr *attr, char *data)
{
    struct chunk chunk = { path, data, .line = 1 };
    AUTO(secret_search) struct secret_search values = { search->secrets->known };
    for (uint64_t offset = 0; offset < attr->size; offset += chunk.fresh) {
        uint64_t start = offset, end;
        TRY(offset ? view_seek(view, attr, offset, &start, &end) : 0);
        offset = start - MIN(start - offset, OVERLAP);
        ssize_t len = view_pread(view, attr->inode, offset, data, MIN(CHUNK, attr->size - offset));
        if (len <= 0)
            return (int)len;
        if (!search->all && !offset && memchr(data, 0, MIN(len, OVERLAP))) {
            search->skipped++;
            return 0;
        }
        chunk.len = len;
        chunk.fresh = offset + len < attr->size && len > OVERLAP ? len - OVERLAP : len;
        if (!values.real)
            find_known(search, &chunk, &values);
        AUTO(vec) struct vendor_tokens tokens = { 0 };
        data[len] = '\0';
        if (!(attr->marks & MARK_MASKED))
            find_tokens(search, &chunk, &tokens);
        if ((uint64_t)len == attr->size)
            find_signs(search, &chunk, attr, &tokens);
        chunk.line += count_lines(data, chunk.fresh);
    }
    return 0;
}

static bool is_skipped(const struct search *search, const char *name, const struct attr *attr)
{
    if (S_ISDIR(attr->mode))
        return !search->all && secret_is_dependency(name);
    return !search->all && attr->size > LARGE;
}

static int compare_sightings(const void *one, const void *other)
{
    const struct sighting *a = one, *b = other;
    int order = strcmp(a->path, b->path);
    return order ? order : (a->line > b->line) - (a->line < b->line);
}

int search_view(struct search *search, struct view *view)
{
    AUTO(strings) struct strings queue = { 0 };
    AUTO(mem) char *data = xmalloc(CHUNK + 1);
    strings_add(&queue, "");
    for (size_t i = 0; i < queue.count; i++) {
        AUTO(entries) struct entries entries = { 0 };
        int r = view_list(view, queue.items[i], &entries);
        if (r == -ENAMETOOLONG)
            strings_add(&search->unread, queue.items[i]);
        else if (r < 0)
            return r;
        VEC_EACH (entry, &entries) {
            const struct attr *attr = &entry->attr;
            AUTO(mem) char *path = path_join(queue.items[i], entry->name);
            if (text_equal(entry->name, ".git") || is_wholly_masked(search, path, attr))
                continue;
            if (is_skipped(search, entry->name, attr))
                search->skipped++;
            else if (S_ISDIR(attr->mode))
                strings_adopt(&queue, TAKE(path));
            else if (S_ISREG(attr->mode) && search_file(search, view, path, attr, data) < 0)
                strings_adopt(&search->unread, TAKE(path));
        }
    }
    VEC_SORT(&search->sightings, compare_sightings);
    strings_sort(&search->unread);
    return 0;
}

void search_drop(struct search *search)
{
    VEC_FREE(&search->sightings, sighting, free(sighting->path), free(sighting->key));
    strings_drop(&search->unread);
}
