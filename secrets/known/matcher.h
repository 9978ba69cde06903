/* Finds many fixed strings at once. With patterns of at least n bytes, it need look at only one
 * word in every n/2 + 1 bytes: some such word lies wholly inside any match. */
#pragma once

#include "util/buf.h"

struct matcher_gram;

struct matcher {
    size_t shortest; /* 8 or 16: set it first. Shorter patterns are not taken. */
    size_t longest;
    VEC(struct buf) patterns;
    unsigned filter_bits, bucket_bits;
    uint64_t *filter;
    uint32_t *buckets;
    struct matcher_gram *grams;
};

struct match {
    size_t start, end;
    size_t pattern; /* its number, in the order added */
};

struct matches {
    struct match *items;
    size_t count, room;
};

/* Copies the pattern, and says whether it was long enough. */
bool matcher_add(struct matcher *matcher, const char *pattern, size_t len);
/* Call once, after the last pattern. */
void matcher_build(struct matcher *matcher);
void matcher_drop(struct matcher *matcher);

/* Appends every match, in no order. With `out` NULL it stops at the first. */
bool matcher_find(const struct matcher *matcher, const char *data, size_t len, struct matches *out);
/* By start, and the longer first. */
void matches_sort(struct matches *matches);
