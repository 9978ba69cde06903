#include "util/encode.h"

#include <ctype.h>
#include <nettle/base64.h>

void encode_base64(const char *data, size_t len, struct buf *out)
{
    size_t size = BASE64_ENCODE_RAW_LENGTH(len);
    base64_encode_raw(buf_reserve(out, size), len, (const uint8_t *)data);
    buf_resize(out, out->len + size);
}

bool decode_base64(const char *text, size_t len, struct buf *out)
{
    while (len && text[len - 1] == '=')
        len--;
    struct base64_decode_ctx decoder;
    base64_decode_init(&decoder);
    size_t size = 0;
    /* nettle passes over white space, which leaves too few digits. */
    bool good =
        len % 4 != 1 &&
        base64_decode_update(&decoder, &size, (uint8_t *)buf_reserve(out, len), len, text) &&
        size == len * 3 / 4;
    buf_resize(out, out->len + (good ? size : 0));
    return good;
}

void encode_percent(char byte, struct buf *out)
{
    if (isalnum((uint8_t)byte) || (byte && strchr("-._~", byte)))
        buf_putc(out, byte);
    else
        buf_printf(out, "%%%02X", (uint8_t)byte);
}

int decode_percent_byte(const char *text, size_t len)
{
    if (len < 3 || text[0] != '%' || !isxdigit((uint8_t)text[1]) || !isxdigit((uint8_t)text[2]))
        return -1;
    return (int)strtol((char[]){ text[1], text[2], '\0' }, NULL, 16);
}

void decode_percent(const char *text, size_t len, struct buf *out)
{
    for (size_t at = 0; at < len; at++) {
        int byte = decode_percent_byte(text + at, len - at);
        buf_putc(out, (char)(byte > 0 ? byte : text[at]));
        at += byte > 0 ? 2 : 0;
    }
}
