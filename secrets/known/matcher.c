#include "secrets/known/matcher.h"

/* One word of a pattern, in a chain of those with the same hash. */
struct matcher_gram {
    uint64_t word;
    uint32_t pattern, offset;
    uint32_t next; /* its index; 0 ends the chain */
};

static inline uint64_t load_word(const char *data, size_t size)
{
    uint64_t word = 0;
    memcpy(&word, data, size);
    return word;
}

static inline uint64_t hash_word(uint64_t word, unsigned bits)
{
    return (word ^ word >> 29) * 0x9e3779b97f4a7c15ULL >> (64 - bits);
}

bool matcher_add(struct matcher *matcher, const char *pattern, size_t len)
{
    if (len < matcher->shortest)
        return false;
    struct buf copy = { 0 };
    buf_add(&copy, pattern, len);
    VEC_PUSH(&matcher->patterns, copy);
    matcher->longest = MAX(matcher->longest, len);
    return true;
}

void matcher_build(struct matcher *matcher)
{
    size_t size = matcher->shortest / 2, total = matcher->patterns.count * (size + 1);
    if (!total)
        return;
    matcher->bucket_bits = 64 - __builtin_clzll(total);
    matcher->filter_bits = MAX(matcher->bucket_bits + 6, 16);
    matcher->filter = xcalloc((size_t)1 << (matcher->filter_bits - 6), sizeof *matcher->filter);
    matcher->buckets = xcalloc((size_t)1 << matcher->bucket_bits, sizeof *matcher->buckets);
    matcher->grams = xcalloc(total + 1, sizeof *matcher->grams);
    uint32_t used = 0;
    for (uint32_t pattern = 0; pattern < matcher->patterns.count; pattern++) {
        const struct buf *bytes = &matcher->patterns.items[pattern];
        /* Words come from the end, since many values share a vendor's prefix. */
        for (uint32_t offset = bytes->len - 2 * size; offset <= bytes->len - size; offset++) {
            uint64_t word = load_word(bytes->data + offset, size);
            uint64_t bit = hash_word(word, matcher->filter_bits);
            uint32_t *bucket = &matcher->buckets[hash_word(word, matcher->bucket_bits)];
            matcher->filter[bit / 64] |= 1ULL << bit % 64;
            matcher->grams[++used] = (struct matcher_gram){ word, pattern, offset, *bucket };
            *bucket = used;
        }
    }
}

void matcher_drop(struct matcher *matcher)
{
    VEC_FREE(&matcher->patterns, pattern, buf_drop(pattern));
    free(matcher->filter);
    free(matcher->buckets);
    free(matcher->grams);
}

static bool confirm(const struct matcher *matcher, const char *data, size_t len, size_t at,
                    uint64_t word, struct matches *out)
{
    bool found = false;
    uint32_t next = matcher->buckets[hash_word(word, matcher->bucket_bits)];
    while (next) {
        const struct matcher_gram *gram = &matcher->grams[next];
        const struct buf *pattern = &matcher->patterns.items[gram->pattern];
        next = gram->next;
        if (gram->word != word || gram->offset > at)
            continue;
        size_t start = at - gram->offset;
        if (pattern->len > len - start || memcmp(data + start, pattern->data, pattern->len) != 0)
            continue;
        found = true;
        if (out)
            VEC_PUSH(out, (struct match){ start, start + pattern->len, gram->pattern });
    }
    return found;
}

/* Inlined for each word size, so that a word is one load. */
static inline bool find_with(const struct matcher *matcher, const char *data, size_t len,
                             struct matches *out, size_t size)
{
    const uint64_t *filter = matcher->filter;
    unsigned bits = matcher->filter_bits;
    bool found = false;
    for (size_t at = 0; at + size <= len; at += size + 1) {
        uint64_t word = load_word(data + at, size), bit = hash_word(word, bits);
        if (__builtin_expect(!(filter[bit / 64] >> bit % 64 & 1), 1))
            continue;
        found |= confirm(matcher, data, len, at, word, out);
        if (found && !out)
            break;
    }
    return found;
}

bool matcher_find(const struct matcher *matcher, const char *data, size_t len, struct matches *out)
{
    if (!matcher->filter)
        return false;
    return matcher->shortest == 16 ? find_with(matcher, data, len, out, 8)
                                   : find_with(matcher, data, len, out, 4);
}

static int compare_matches(const void *one, const void *other)
{
    const struct match *a = one, *b = other;
    if (a->start != b->start)
        return a->start < b->start ? -1 : 1;
    return (a->end < b->end) - (a->end > b->end);
}

void matches_sort(struct matches *matches)
{
    VEC_SORT(matches, compare_matches);
}
