/* Takes real values out of a stream of bytes. Zero is a scrubber that changes nothing. */
#pragma once

#include "util/buf.h"

struct scrub_pair {
    struct buf real, shown;
};

struct scrub {
    VEC(struct scrub_pair) pairs;
    struct buf held;
};

/* Replaces exactly this text. */
void scrub_add(struct scrub *scrub, const char *real, const char *shown);
/* Replaces the value as it is and, if it has 8 bytes or more, in each secret_form. */
void scrub_add_value(struct scrub *scrub, const char *real, const char *placeholder);
bool scrub_keeps_length(const struct scrub *scrub);
/* Appends the next piece of the stream, less a tail that could begin a value. That comes with a
 * later piece, or with the `last`, after which another stream may begin. */
void scrub_feed(struct scrub *scrub, const char *data, size_t len, bool last, struct buf *out);
void scrub_drop(struct scrub *scrub);
