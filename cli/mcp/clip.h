/* Output of any length in bounded memory: its beginning and its end are kept. */
#pragma once

#include "util/buf.h"

struct clip {
    size_t head_max, tail_max;
    struct buf head, tail;
    uint64_t total;
};

/* Reads once. Returns the count, 0 at the end, or a negative errno. */
ssize_t clip_read(struct clip *clip, int fd);
/* Appends what was kept. Where bytes were left out, a line says how many and gives the advice. */
void clip_print(const struct clip *clip, const char *advice, struct buf *out);
void clip_drop(struct clip *clip);

/* The longest start of the text, up to `most` bytes, that cuts no UTF-8 character. */
size_t clip_length(const char *text, size_t len, size_t most);
