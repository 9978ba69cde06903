/* Growable bytes, and lists of strings and of numbers. Zero is empty for all. */
#pragma once

#include "util/base.h"

/* Once anything was added, data[len] is a NUL. */
struct buf {
    char *data;
    size_t len, room;
};

/* Makes room for `more` bytes and returns where they go; buf_resize then counts them in. */
char *buf_reserve(struct buf *buf, size_t more) __attribute__((returns_nonnull));
/* New bytes keep whatever was written there after buf_reserve. */
void buf_resize(struct buf *buf, size_t len);
void buf_add(struct buf *buf, const void *data, size_t len);
void buf_puts(struct buf *buf, const char *text);
void buf_putc(struct buf *buf, char byte);
void buf_printf(struct buf *buf, const char *format, ...) PRINTF(2);
/* Removes the first `len` bytes. */
void buf_consume(struct buf *buf, size_t len);
/* Removes trailing line ends. */
void buf_chomp(struct buf *buf);
bool buf_equal(const struct buf *a, const struct buf *b);
/* The caller owns the text; the buffer is left empty. */
char *buf_take(struct buf *buf) __attribute__((returns_nonnull));
void buf_drop(struct buf *buf);

static inline const char *buf_text(const struct buf *buf)
{
    return buf->data ? buf->data : "";
}

/* Takes the next piece of a stream of bytes. An error ends the stream. */
typedef int piece_fn(void *context, const char *data, size_t len);

struct buf_collector {
    struct buf *out;
    size_t left;
};

/* A piece_fn that appends to a struct buf_collector; -EFBIG once that has no more left. */
int buf_collect(void *context, const char *data, size_t len);

/* Owns its strings. Once anything was added, items[count] is NULL, as for execve. */
struct strings {
    char **items;
    size_t count, room;
};

void strings_add(struct strings *list, const char *text);
void strings_adopt(struct strings *list, char *text);
/* `texts` ends with NULL, or is NULL. */
void strings_add_all(struct strings *list, const char *const *texts);
/* Adds each piece of `data` that ends at a separator, and a last one that does not. */
void strings_split(struct strings *list, const char *data, size_t len, char separator);
bool strings_has(const struct strings *list, const char *text);
/* Sorts by bytes and drops repeats. */
void strings_sort(struct strings *list);
void strings_drop(struct strings *list);

struct numbers {
    uint64_t *items;
    size_t count, room;
};

/* Sorts, and drops repeats. */
void numbers_sort(struct numbers *list);
void numbers_drop(struct numbers *list);
