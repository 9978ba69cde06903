/* The ways in which text is saved, and in which a value is written inside other text. */
#pragma once

#include "util/encode.h"

enum encoding {
    ENCODING_BYTES, /* UTF-8, Latin-1 and whatever else extends ASCII */
    ENCODING_UTF8_BOM,
    ENCODING_UTF16_LE,
    ENCODING_UTF16_BE,
};

/* Appends the text without its byte order mark, and as UTF-8 if it was UTF-16. Returns why it is no
 * text, or NULL. encoding_write gives the same bytes back. */
const char *encoding_read(const char *data, size_t len, enum encoding *encoding, struct buf *out);
/* False if UTF-16 is asked for and the text is not UTF-8. */
bool encoding_write(enum encoding encoding, const char *text, size_t len, struct buf *out);

/* Fills an empty `out`, and says whether the text is exactly the base64 of printable ASCII. */
bool encoding_from_base64(const char *text, size_t len, struct buf *out);

/* Reads the escape at `text` ("\n" or "\u00e9"), appends what it stands for and returns its length.
 * What is no escape stands for itself. */
size_t encoding_backslash(const char *text, size_t len, struct buf *out);
/* Appends the text with each of those read. */
void encoding_unescape(const char *text, size_t len, struct buf *out);
