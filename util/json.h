/* jansson, for text that may not be UTF-8. */
#pragma once

#include <jansson.h>

#include "util/buf.h"

static inline void json_drop(json_t **value)
{
    json_decref(*value);
}

/* A string in which each byte that is not UTF-8 is written \xNN; JSON null for NULL. */
json_t *json_text(const char *text);
json_t *json_text_bytes(const char *text, size_t len);
json_t *json_texts(const struct strings *list);
/* An RFC 3339 time in UTC, from nanoseconds since the epoch. */
json_t *json_time(int64_t time);

/* JSON may escape half of a surrogate pair, as JavaScript does for a text that was cut inside an
 * emoji, and jansson refuses that. This turns each such escape in JSON text into \ufffd, in place,
 * and returns whether there was any. */
bool json_mend_surrogates(char *text, size_t len);
