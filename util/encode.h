/* Base64, and the percent escapes of URLs. Results are appended. */
#pragma once

#include "util/buf.h"

void encode_base64(const char *data, size_t len, struct buf *out);
/* False if the text is not base64. Padding may be left off. */
bool decode_base64(const char *text, size_t len, struct buf *out);

/* Escapes all but letters, digits and "-._~". */
void encode_percent(char byte, struct buf *out);
/* The byte that the escape at `text` stands for, or -1 if there is no escape. */
int decode_percent_byte(const char *text, size_t len);
/* What is no escape stands for itself, and so does %00: text stays text. */
void decode_percent(const char *text, size_t len, struct buf *out);
