#include "sync/diff/lines.h"

void lines_split(const struct buf *text, struct lines *out)
{
    for (size_t at = 0; at < text->len;) {
        const char *start = text->data + at, *end = memchr(start, '\n', text->len - at);
        size_t len = end ? (size_t)(end + 1 - start) : text->len - at;
        VEC_PUSH(out, (struct line){ start, len });
        at += len;
    }
}

void lines_copy(const struct lines *lines, size_t first, size_t end, struct buf *out)
{
    for (size_t i = first; i < MIN(end, lines->count); i++)
        buf_add(out, lines->items[i].text, lines->items[i].len);
}

bool line_equal(const struct line *a, const struct line *b)
{
    return a->len == b->len && memcmp(a->text, b->text, a->len) == 0;
}

size_t lines_index(size_t start, size_t count)
{
    return count ? start - 1 : start;
}
