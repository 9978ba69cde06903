#include "secrets/known/search.h"

#include "secrets/mask/mask.h"

enum {
    PIECES = 4 << 20, /* how much gathers between two searches */
};

void secret_search_end(struct secret_search *search)
{
    size_t from = search->searched - MIN(search->searched, secret_known_reach(search->known));
    const char *data = buf_text(&search->window) + from;
    size_t len = search->window.len - from;
    search->real = search->real || secret_known_found(search->known, data, len);
    search->placeholder =
        search->placeholder || secret_known_placeholder_found(search->known, data, len);
    search->searched = search->window.len;
}

int secret_search_feed(void *context, const char *data, size_t len)
{
    struct secret_search *search = context;
    size_t kept = MAX(secret_known_reach(search->known), SECRET_SIZE_LIMIT + 1);
    if (search->window.len >= kept + PIECES) {
        secret_search_end(search);
        buf_consume(&search->window, search->window.len - kept);
        search->searched = kept;
    }
    buf_add(&search->window, data, len);
    return 0;
}

void secret_search_drop(struct secret_search *search)
{
    buf_drop(&search->window);
}
