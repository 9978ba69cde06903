#include "util/json.h"

#include <ctype.h>

#include "util/text.h"
#include "util/thread.h"

enum {
    ESCAPE_LEN = 6,
    HIGH_SURROGATE = 0xd800,
    LOW_SURROGATE = 0xdc00,
};

json_t *json_text_bytes(const char *text, size_t len)
{
    AUTO(buf) struct buf valid = { 0 };
    for (size_t at = 0; at < len;) {
        size_t size = text_utf8_length(text + at, len - at);
        if (size)
            buf_add(&valid, text + at, size);
        else
            buf_printf(&valid, "\\x%02x", (uint8_t)text[at]);
        at += MAX(size, 1);
    }
    return json_stringn_nocheck(buf_text(&valid), valid.len);
}

json_t *json_text(const char *text)
{
    return text ? json_text_bytes(text, strlen(text)) : json_null();
}

json_t *json_texts(const struct strings *list)
{
    json_t *array = json_array();
    VEC_EACH (text, list)
        json_array_append_new(array, json_text(*text));
    return array;
}

json_t *json_time(int64_t time)
{
    time_t seconds = time / SECOND;
    struct tm parts;
    char text[40];
    if (!gmtime_r(&seconds, &parts) || !strftime(text, sizeof text, "%FT%TZ", &parts))
        return json_null();
    return json_string(text);
}

/* HIGH_SURROGATE or LOW_SURROGATE if the text starts with the escape of one, or else neither. */
static unsigned escaped_half(const char *text, size_t len)
{
    if (len < ESCAPE_LEN || text[0] != '\\' || text[1] != 'u')
        return 0;
    char digits[] = { text[2], text[3], text[4], text[5], '\0' };
    for (size_t i = 0; i < sizeof digits - 1; i++)
        if (!isxdigit((unsigned char)digits[i]))
            return 0;
    return strtoul(digits, NULL, 16) & 0xfc00;
}

bool json_mend_surrogates(char *text, size_t len)
{
    static const char replacement[ESCAPE_LEN] = { '\\', 'u', 'f', 'f', 'f', 'd' };
    bool mended = false;
    for (size_t at = 0; at < len; at += text[at] == '\\' ? 2 : 1) {
        unsigned half = escaped_half(text + at, len - at);
        if (half == HIGH_SURROGATE &&
            escaped_half(text + at + ESCAPE_LEN, len - at - ESCAPE_LEN) == LOW_SURROGATE) {
            at += ESCAPE_LEN;
        } else if (half == HIGH_SURROGATE || half == LOW_SURROGATE) {
            memcpy(text + at, replacement, sizeof replacement);
            mended = true;
        }
    }
    return mended;
}
