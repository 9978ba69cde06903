/* Where a scanner is in a file of nested maps and lists, and what to do with the values there. */
#pragma once

#include "secrets/formats/format.h"

struct trail_level {
    size_t name_len, key_start; /* of the map or list itself */
    size_t items;
    bool list;
    enum exposure least; /* nothing beneath it is more visible than this */
};

/* Starts as { doc, format }, in a map that has no name. */
struct trail {
    struct document *doc;
    const struct format *format;
    struct buf name;
    size_t key_start;
    enum exposure least; /* for the next value alone */
    size_t depth;
    struct trail_level levels[DOCUMENT_DEPTH_MAX + 1];
};

void trail_drop(struct trail *trail);

static inline bool trail_in_list(const struct trail *trail)
{
    return trail->levels[trail->depth].list;
}

/* Names the next value. A key that is `dotted` goes on from the one before. */
void trail_key(struct trail *trail, struct range key, bool dotted);
/* The next value is a map or a list, which begins at `at`. Fails the document past a limit. */
void trail_open(struct trail *trail, size_t at, bool list);
void trail_close(struct trail *trail);

/* What stays of the next value, or with `beneath` of what it contains. */
enum exposure trail_exposure(const struct trail *trail, bool beneath);

/* Each adds a field for the next value, and masks it. */
void trail_string(struct trail *trail, struct range whole, struct range inner);
/* One with no quotes, whose masked form must have its type. False if it is no decimal number,
 * boolean or null. */
bool trail_literal(struct trail *trail, struct range value);
