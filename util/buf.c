#include "util/buf.h"

#include <stdarg.h>
#include <stdio.h>

#include "util/error.h"

char *buf_reserve(struct buf *buf, size_t more)
{
    assert(more < SIZE_MAX / 2 - buf->len);
    size_t needed = buf->len + more + 1;
    if (!buf->data || needed > buf->room) {
        buf->room = MAX(MAX(needed, buf->room * 2), 64);
        buf->data = xrealloc(buf->data, buf->room, 1);
        buf->data[buf->len] = '\0';
    }
    return buf->data + buf->len;
}

void buf_resize(struct buf *buf, size_t len)
{
    buf_reserve(buf, len > buf->len ? len - buf->len : 0);
    buf->len = len;
    buf->data[len] = '\0';
}

void buf_add(struct buf *buf, const void *data, size_t len)
{
    char *end = buf_reserve(buf, len);
    if (len)
        memcpy(end, data, len);
    end[len] = '\0';
    buf->len += len;
}

void buf_puts(struct buf *buf, const char *text)
{
    buf_add(buf, text, strlen(text));
}

void buf_putc(struct buf *buf, char byte)
{
    buf_add(buf, &byte, 1);
}

void buf_printf(struct buf *buf, const char *format, ...)
{
    va_list args;
    va_start(args, format);
    char *text;
    int len = vasprintf(&text, format, args);
    va_end(args);
    if (len < 0)
        abort();
    buf_add(buf, text, len);
    free(text);
}

void buf_consume(struct buf *buf, size_t len)
{
    assert(len <= buf->len);
    if (!len)
        return;
    memmove(buf->data, buf->data + len, buf->len - len + 1);
    buf->len -= len;
}

void buf_chomp(struct buf *buf)
{
    while (buf->len && (buf->data[buf->len - 1] == '\n' || buf->data[buf->len - 1] == '\r'))
        buf->data[--buf->len] = '\0';
}

bool buf_equal(const struct buf *a, const struct buf *b)
{
    return a->len == b->len && memcmp(buf_text(a), buf_text(b), a->len) == 0;
}

char *buf_take(struct buf *buf)
{
    char *text = buf->data ? buf->data : xstrdup("");
    *buf = (struct buf){ 0 };
    return text;
}

void buf_drop(struct buf *buf)
{
    free(buf->data);
    *buf = (struct buf){ 0 };
}

void strings_add(struct strings *list, const char *text)
{
    strings_adopt(list, xstrdup(text));
}

void strings_adopt(struct strings *list, char *text)
{
    VEC_PUSH(list, text);
    VEC_PUSH(list, NULL);
    list->count--;
}

int buf_collect(void *context, const char *data, size_t len)
{
    struct buf_collector *collector = context;
    if (len > collector->left)
        return fail_bare(EFBIG);
    collector->left -= len;
    buf_add(collector->out, data, len);
    return 0;
}

void strings_add_all(struct strings *list, const char *const *texts)
{
    for (; texts && *texts; texts++)
        strings_add(list, *texts);
}

void strings_split(struct strings *list, const char *data, size_t len, char separator)
{
    for (size_t at = 0; at < len;) {
        const char *end = memchr(data + at, separator, len - at);
        size_t piece = end ? (size_t)(end - data) - at : len - at;
        strings_adopt(list, xmemdup(data + at, piece));
        at += piece + 1;
    }
}

bool strings_has(const struct strings *list, const char *text)
{
    for (size_t i = 0; i < list->count; i++)
        if (strcmp(list->items[i], text) == 0)
            return true;
    return false;
}

static int by_bytes(const void *a, const void *b)
{
    return strcmp(*(char *const *)a, *(char *const *)b);
}

void strings_sort(struct strings *list)
{
    if (!list->count)
        return;
    VEC_SORT(list, by_bytes);
    size_t kept = 1;
    for (size_t i = 1; i < list->count; i++) {
        if (strcmp(list->items[i], list->items[kept - 1]) == 0)
            free(list->items[i]);
        else
            list->items[kept++] = list->items[i];
    }
    list->count = kept;
    list->items[kept] = NULL;
}

void strings_drop(struct strings *list)
{
    for (size_t i = 0; i < list->count; i++)
        free(list->items[i]);
    free(list->items);
    *list = (struct strings){ 0 };
}

static int compare_numbers(const void *a, const void *b)
{
    uint64_t one = *(const uint64_t *)a, other = *(const uint64_t *)b;
    return (one > other) - (one < other);
}

void numbers_sort(struct numbers *list)
{
    VEC_SORT(list, compare_numbers);
    size_t kept = 0;
    VEC_EACH (number, list)
        if (!kept || list->items[kept - 1] != *number)
            list->items[kept++] = *number;
    list->count = kept;
}

void numbers_drop(struct numbers *list)
{
    free(list->items);
    *list = (struct numbers){ 0 };
}
