/* The lines in which two texts differ. */
#pragma once

#include "util/buf.h"

enum {
    HUNK_CONTEXT = 3, /* git's default */
};

/* Points into one of the two texts, line end included where there is one. */
struct hunk_line {
    char sign; /* ' ', '-' or '+' */
    const char *text;
    size_t len;
};

struct hunk {
    /* As in "@@ -1,2 +3,4 @@": from 1, but the line before where the count is 0. */
    size_t old_start, old_count, new_start, new_count;
    char *heading; /* the function that it lies in, or "" */
    VEC(struct hunk_line) lines;
};

struct hunks {
    struct hunk *items;
    size_t count, room;
    size_t added, removed; /* lines */
};

/* The texts must outlive *out. */
int hunks_make(const struct buf *before, const struct buf *after, unsigned context,
               struct hunks *out);
/* Lines that differ only in white space count as equal. For reading, not for applying. */
int hunks_make_ignoring_space(const struct buf *before, const struct buf *after, unsigned context,
                              struct hunks *out);
void hunks_drop(struct hunks *list);

/* git's test: a NUL near the start. */
bool hunks_is_binary(const struct buf *bytes);
