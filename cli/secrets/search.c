#include "cli/secrets/search.h"

#include "secrets/known/likely.h"
#include "secrets/known/search.h"
#include "secrets/rules/rules.h"
#include "secrets/rules/words.h"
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
                         const char *kind)
{
    for (size_t i = search->sightings.count; i--;) {
        struct sighting *seen = &search->sightings.items[i];
        if (!text_equal(seen->path, chunk->path))
            break;
        if (text_equal(seen->kind, kind)) {
            seen->count++;
            return;
        }
    }
    VEC_PUSH(&search->sightings,
             (struct sighting){ xstrdup(chunk->path), kind,
                                chunk->line + count_lines(chunk->data, at), 1 });
}

/* A placeholder has its token's shape. The pattern may match only the start of it. */
static bool is_placeholder(const struct search *search, const struct chunk *chunk,
                           struct secret_likely found)
{
    while (found.end < chunk->len &&
           (is_base64(chunk->data[found.end]) || is_among(chunk->data[found.end], "_-.=")))
        found.end++;
    return secret_known_placeholder_found(search->known, chunk->data + found.start,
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
    secret_known_redact(search->known, &redacted);
    size_t at = 0;
    while (at < MIN(window->len, redacted.len) && window->data[at] == redacted.data[at])
        at++;
    /* The value may have begun in an earlier chunk, so its line is counted back from the end. */
    uint64_t line = chunk->line + count_lines(chunk->data, chunk->fresh) -
                    count_lines(window->data + at, window->len - at);
    VEC_PUSH(&search->sightings, (struct sighting){ xstrdup(chunk->path), KNOWN_KIND, line, 1 });
}

static int find_likely(struct search *search, const struct chunk *chunk)
{
    struct secret_likely found = { 0 };
    int r;
    while ((r = secret_likely_find(chunk->data, chunk->len, found.end, &found)) > 0 &&
           found.start < chunk->fresh)
        if (!is_placeholder(search, chunk, found))
            add_sighting(search, chunk, found.start, found.kind);
    return MIN(r, 0);
}

static int search_file(struct search *search, struct view *view, const char *path,
                       const struct attr *attr, char *data)
{
    struct chunk chunk = { path, data, .line = 1 };
    AUTO(secret_search) struct secret_search values = { search->known };
    for (uint64_t offset = 0; offset < attr->size; offset += chunk.fresh) {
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
        TRY(find_likely(search, &chunk));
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
    AUTO(mem) char *data = xmalloc(CHUNK);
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
            if (text_equal(entry->name, ".git") || attr->marks & MARK_MASKED)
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
    VEC_FREE(&search->sightings, sighting, free(sighting->path));
    strings_drop(&search->unread);
}
