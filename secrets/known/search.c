#include "secrets/known/search.h"

#include "secrets/mask/mask.h"

enum {
    OVERLAP = 8 * SECRET_SIZE_LIMIT, /* more than any value takes in any encoding */
    WINDOW = 8 * OVERLAP,
};

void secret_search_end(struct secret_search *search)
{
    const struct buf *window = &search->window;
    search->real |= secret_known_found(search->known, buf_text(window), window->len);
    search->placeholder |=
        secret_known_placeholder_found(search->known, buf_text(window), window->len);
}

int secret_search_feed(void *context, const char *data, size_t len)
{
    struct secret_search *search = context;
    buf_add(&search->window, data, len);
    if (search->window.len >= WINDOW) {
        secret_search_end(search);
        buf_consume(&search->window, search->window.len - OVERLAP);
    }
    return 0;
}

void secret_search_drop(struct secret_search *search)
{
    buf_drop(&search->window);
}
