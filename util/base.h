/* Scope-bound cleanup, allocation and growable arrays: what every file needs. */
#pragma once

#include <assert.h>
#include <errno.h>
#include <stdarg.h>
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#define COUNT(array) (sizeof(array) / sizeof((array)[0]))
#ifndef MIN
#define MIN(a, b) (((a) < (b)) ? (a) : (b))
#define MAX(a, b) (((a) > (b)) ? (a) : (b))
#endif
#define PRINTF(at) __attribute__((format(printf, at, (at) + 1)))
#define UNUSED __attribute__((unused))
/* A list of texts that ends with NULL. */
#define ARGV(...) ((const char *const[]){ __VA_ARGS__, NULL })

/* Calls kind_drop(&variable) when the scope ends. */
#define AUTO(kind) __attribute__((cleanup(kind##_drop)))

/* Defines kind_drop for a `struct kind *` that `release` frees. */
#define DEFINE_DROP(kind, release) \
    static inline void kind##_drop(struct kind **pointer) \
    { \
        if (*pointer) \
            release(*pointer); \
    }

/* Hands a pointer, or a descriptor, over: the variable no longer owns it. */
#define TAKE(pointer) \
    ({ \
        __typeof__(pointer) taken_ = (pointer); \
        (pointer) = NULL; \
        taken_; \
    })

static inline int fd_take(int *fd)
{
    int taken = *fd;
    *fd = -1;
    return taken;
}

static inline void fd_drop(const int *fd)
{
    if (*fd >= 0)
        close(*fd);
}

static inline void mem_drop(void *pointer)
{
    free(*(void **)pointer);
}

/* Returns from the calling function if the call gives a negative errno. */
#define TRY(call) \
    do { \
        int tried_ = (call); \
        if (tried_ < 0) \
            return tried_; \
    } while (0)

/* These end the process when memory runs out, which the store survives as it does any crash.
 * Bound a size that comes from outside before passing it. */
void *xmalloc(size_t size) __attribute__((returns_nonnull));
void *xcalloc(size_t count, size_t size) __attribute__((returns_nonnull));
void *xrealloc(void *memory, size_t count, size_t size) __attribute__((returns_nonnull));
char *xstrdup(const char *text) __attribute__((returns_nonnull));
/* The copy is followed by a NUL. */
void *xmemdup(const void *data, size_t size) __attribute__((returns_nonnull));
char *xformat(const char *format, ...) PRINTF(1) __attribute__((returns_nonnull));

char *xvformat(const char *format, va_list args) __attribute__((returns_nonnull));
/* As xformat, in a function whose own arguments follow its parameter `format`. */
#define FORMATTED(format) \
    ({ \
        va_list args_; \
        va_start(args_, format); \
        char *text_ = xvformat(format, args_); \
        va_end(args_); \
        text_; \
    })

/* A growable array. Zero is empty; free(vec.items) releases it. */
#define VEC(type) \
    struct { \
        __typeof__(type) *items; \
        size_t count, room; \
    }

void *vec_grow(void *items, size_t count, size_t *room, size_t size)
    __attribute__((returns_nonnull));

#define VEC_PUSH(vec, ...) \
    ((vec)->items = vec_grow((vec)->items, (vec)->count, &(vec)->room, sizeof *(vec)->items), \
     (vec)->items[(vec)->count] = (__VA_ARGS__), (void)(vec)->count++)

/* Declares `item` as a pointer to each element in turn. */
#define VEC_EACH(item, vec) \
    for (__typeof__ (&*(vec)->items)(item) = (vec)->items; \
         (item) && (item) < (vec)->items + (vec)->count; (item)++)

#define VEC_SORT(vec, compare) \
    ((vec)->count ? qsort((vec)->items, (vec)->count, sizeof *(vec)->items, compare) : (void)0)

/* For AUTO(vec): frees the array, not what its elements point to. */
static inline void vec_drop(void *vec)
{
    void *items;
    memcpy(&items, vec, sizeof items);
    free(items);
}

/* Frees the array. The rest of the arguments are expressions that release what `item` points to. */
#define VEC_FREE(vec, item, ...) \
    do { \
        VEC_EACH (item, vec) \
            (__VA_ARGS__); \
        free((vec)->items); \
    } while (0)

/* Defines kind_drop in that way, for a `struct kind` that is laid out as a VEC. */
#define DEFINE_LIST_DROP(kind, item, ...) \
    void kind##_drop(struct kind *list) \
    { \
        VEC_FREE(list, item, __VA_ARGS__); \
        *list = (struct kind){ 0 }; \
    }

/* Defines an order by a numeric member, for VEC_SORT and bsearch. */
#define DEFINE_ORDER(name, type, member) \
    static int name(const void *a, const void *b) \
    { \
        const __typeof__(type) *x = a, *y = b; \
        return (x->member > y->member) - (x->member < y->member); \
    }
