/* Finds the ids in a line that cannot be parsed, so that its refusal reaches those who wait for it.
 * It takes the line in pieces, in bounded memory: an id may follow any amount of text. */
#pragma once

#include "util/json.h"

/* Zero is the start of a line. */
struct id_scan {
    json_t *ids; /* an array of strings and integers, or NULL while there is none */
    bool batch;  /* the line is an array of messages */

    size_t depth;
    bool in_string, escaped, after_id;
    struct buf token; /* a message's key or value, so far */
};

void id_scan_feed(struct id_scan *scan, const char *data, size_t len);
void id_scan_drop(struct id_scan *scan);
