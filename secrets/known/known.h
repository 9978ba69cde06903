/* Known values: real secrets, looked for in other files and in what wsfs prints or stores. A set
 * never changes once made, and is safe from any thread. NULL is an empty set. */
#pragma once

#include "secrets/known/matcher.h"
#include "secrets/known/placeholder.h"

enum {
    SECRET_REDACT_MIN = 8,   /* shorter values are never looked for */
    SECRET_REPLACE_MIN = 16, /* in files, shorter ones are replaced only between quotes */
};

#define SECRET_REDACTED "[redacted]"

/* How a value may be written inside other text. */
enum secret_form {
    FORM_RAW,
    FORM_BASE64, /* one for each offset in a group of three bytes */
    FORM_BASE64_URL = FORM_BASE64 + 3,
    FORM_HEX = FORM_BASE64_URL + 3,
    FORM_HEX_UPPER,
    FORM_UTF16,
    FORM_PERCENT,
    FORM_PLUS, /* for a space */
    FORM_JSON,
    FORM_JSON_SLASHES, /* which are escaped too */
    FORM_PATH,         /* FORM_PERCENT, but for slashes */
    FORM_QUERY,        /* FORM_PERCENT with FORM_PLUS */
    FORM_WIDE,         /* UTF-16 of the bytes read as Latin-1, as HTTP servers read them */
    FORM_COUNT,
};

/* Replaces what is in `out`. It stays empty if the value has no such form. */
void secret_form_write(enum secret_form form, const char *value, size_t len, struct buf *out);

struct secret_known;

/* Copies the values, which may repeat. */
struct secret_known *secret_known_new(const struct secret_key *key, const struct strings *values)
    __attribute__((returns_nonnull));
void secret_known_free(struct secret_known *known); /* NULL is fine. */
DEFINE_DROP(secret_known, secret_known_free)

/* Whether secret_known_replace has anything to look for. */
bool secret_known_replaces(const struct secret_known *known);
/* Appends a keyed digest for each value that is replaced in files, in hex and sorted. They are safe
 * to store; files need another look only when there is a digest that was not there before. */
void secret_known_digests(const struct secret_known *known, struct strings *out);

/* Overwrites each value in `data` with its placeholder, and adds their number to *count. Returns
 * how many bytes are final: all if `last`. The rest, less than SECRET_SIZE_LIMIT, could begin a
 * value: put it in front of the next chunk. Short values are words in other people's code, so they
 * count only if the text is the user's `own`. */
size_t secret_known_replace(const struct secret_known *known, char *data, size_t len, bool last,
                            bool own, size_t *count);
/* Appends where the values stand that it would replace. */
void secret_known_copies(const struct secret_known *known, const char *data, size_t len,
                         struct matches *out);

/* Whether the bytes hold a real value: raw, in UTF-16, or in base64, hex, URL or JSON encoding. */
bool secret_known_found(const struct secret_known *known, const char *data, size_t len);
/* The most bytes that one of those can span. */
size_t secret_known_reach(const struct secret_known *known);
/* Replaces each of those by SECRET_REDACTED, keeping line breaks. Returns whether there was one. */
bool secret_known_redact(const struct secret_known *known, struct buf *text);
/* Whether the bytes hold the placeholder of a known value. */
bool secret_known_placeholder_found(const struct secret_known *known, const char *data, size_t len);

/* Redacts a command line, or a URL: known values, vendor tokens, credentials in URLs, the values of
 * secret-named options and variables, and authorization headers. */
void secret_redact_command(const struct secret_known *known, struct buf *text);
