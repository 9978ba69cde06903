/* Keys with literal values, in text whose syntax is not known or not followed: settings of any
 * kind, programs, and connection strings. Nothing is a fault, and a slip ends with its line. */
#pragma once

#include "secrets/mask/document.h"

enum pair_syntax {
    PAIRS_LINES,  /* a value without quotes runs to the end of its line */
    PAIRS_CODE,   /* only strings are values */
    PAIRS_INLINE, /* inside one value: a=b;c=d, --key value, or JSON */
};

struct key_pair {
    struct range key; /* empty for a string that has none */
    struct range whole, inner;
    bool in_list;
};

/* Starts as { doc, syntax, text, text.start }. */
struct pair_reader {
    const struct document *doc;
    enum pair_syntax syntax;
    struct range text;
    size_t at;
    struct range list_key; /* of the [list] that is open */
};

bool pair_next(struct pair_reader *reader, struct key_pair *out);
