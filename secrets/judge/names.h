/* What a key says of its value. It names a secret by what it ends in. */
#pragma once

#include <stdbool.h>
#include <stddef.h>

enum key_class {
    KEY_ORDINARY,
    KEY_MENTIONS, /* a secret word lies inside: MAX_TOKENS, secret_key_base */
    KEY_SUGGESTS, /* AUTH, COOKIE: these name modes too */
    KEY_WEAK,     /* KEY, SALT: outside credential files, these mostly name other things */
    KEY_SECRET,   /* JWT_SECRET, apiKey */
    KEY_PASSWORD,
};

/* The name may have its parents', parted by dots. */
enum key_class key_classify(const char *name, size_t len);
/* Whether any key in the text could be of another class than KEY_ORDINARY. It is quick. */
bool key_may_occur(const char *text, size_t len);
