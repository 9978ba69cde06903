/* Likely secrets in any text: vendors' tokens and private-key blocks. Safe from any thread. */
#pragma once

#include "util/base.h"

struct secret_likely {
    size_t start, end;
    const char *kind; /* "GitHub token"; static */
};

/* Finds the first at or after `from`: 1, 0 if there is none, or a negative errno if the search was
 * cut short, which says nothing either way. */
int secret_likely_find(const char *data, size_t len, size_t from, struct secret_likely *out);
