/* What stands in for a secret. A placeholder depends on the key and the value alone, has the
 * value's length, vendor prefix, alphabet and line breaks, and never equals it. Safe from any
 * thread. */
#pragma once

#include "util/buf.h"

struct secret_key {
    uint8_t bytes[32];
    bool is_plain; /* placeholders are as release 0.1 made them: no JWT or key is well-formed */
};

/* Reads the repository's key from the store's directory, making both if need be. Any number of
 * processes may do so at once. */
int secret_key_load(const char *store, struct secret_key *out);
/* HMAC-SHA256. */
void secret_key_digest(const struct secret_key *key, const void *data, size_t len, uint8_t out[32]);

/* Appends the placeholder, which is `len` bytes long. */
void secret_placeholder(const struct secret_key *key, const char *value, size_t len,
                        struct buf *out);
/* The same without base64's padding, for where a '=' would turn a line into an assignment. */
void secret_placeholder_unpadded(const struct secret_key *key, const char *value, size_t len,
                                 struct buf *out);
