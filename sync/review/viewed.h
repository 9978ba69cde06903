/* The files that a person has marked as viewed. A mark is a note in the catalog, and holds while
 * the file stays the same. */
#pragma once

#include "sync/review/record.h"
#include "util/map.h"

/* Of a file whose pieces have these keys (answer_keys). The caller owns it. */
char *viewed_key(const struct strings *keys);
/* Adds the keys. */
int viewed_load(const struct record *record, struct map *out);
int viewed_store(const struct record *record, const char *key, bool viewed);
