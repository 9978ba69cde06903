/* Looking through bytes of any length, piece by piece, for known values and their placeholders. */
#pragma once

#include "secrets/known/known.h"

/* Set `known`, and leave the rest zero. */
struct secret_search {
    const struct secret_known *known;
    /* All the bytes, or else more than SECRET_SIZE_LIMIT of the last ones. It has the whole of any
     * value that ends in the last piece. */
    struct buf window;
    size_t searched; /* of the window */
    bool real, placeholder;
};

/* A piece_fn, whose context is a struct secret_search. */
int secret_search_feed(void *context, const char *data, size_t len);
/* The two answers are good after this. More may be fed afterwards. */
void secret_search_end(struct secret_search *search);
void secret_search_drop(struct secret_search *search);
