#include "secrets/known/encoding.h"

#include "secrets/rules/words.h"
#include "util/text.h"

static bool is_printable(char c)
{
    return c >= ' ' && c <= '~';
}

static void put_utf8(struct buf *out, uint32_t code)
{
    static const uint8_t leads[] = { 0, 0xc0, 0xe0, 0xf0 };
    int more = (code >= 0x80) + (code >= 0x800) + (code >= 0x10000);
    buf_putc(out, (char)(leads[more] | code >> 6 * more));
    while (more--)
        buf_putc(out, (char)(0x80 | (code >> 6 * more & 0x3f)));
}

static bool is_surrogate(uint32_t unit)
{
    return unit >= 0xd800 && unit < 0xe000;
}

/* 0 if the two are no pair. */
static uint32_t join_surrogates(uint32_t high, uint32_t low)
{
    if (high >> 10 != 0x36 || low >> 10 != 0x37)
        return 0;
    return 0x10000 + ((high & 0x3ff) << 10 | (low & 0x3ff));
}

static uint32_t unit_at(const char *data, bool big)
{
    return (uint32_t)(uint8_t)data[!big] << 8 | (uint8_t)data[big];
}

static const char *read_utf16(const char *data, size_t len, bool big, struct buf *out)
{
    enum {
        NARROW_RUN = 10,
        KANA = 0x30
    };
    size_t narrow = 0;
    if (memmem(data, len, "PRIVATE KEY", 11))
        return "it mixes UTF-16 with another encoding";
    for (size_t at = 0; at + 1 < len; at += 2) {
        uint32_t code = unit_at(data + at, big);
        /* ASCII that was appended to the file reads as a row of ideographs, and would be missed. */
        narrow = word_all(data + at, 2, is_printable) ? narrow + (code >> 8 != KANA) : 0;
        if (narrow == NARROW_RUN)
            return "it mixes UTF-16 with another encoding";
        if (is_surrogate(code)) {
            at += 2;
            if (at + 1 >= len || !(code = join_surrogates(code, unit_at(data + at, big))))
                return "it is not valid UTF-16";
        }
        put_utf8(out, code);
    }
    return len % 2 ? "it is not valid UTF-16" : NULL;
}

const char *encoding_read(const char *data, size_t len, enum encoding *encoding, struct buf *out)
{
    uint32_t mark = len >= 2 ? unit_at(data, true) : 0;
    const char *fault = NULL;
    buf_reserve(out, len);
    if (mark == 0xfeff || mark == 0xfffe) {
        *encoding = mark == 0xfeff ? ENCODING_UTF16_BE : ENCODING_UTF16_LE;
        fault = read_utf16(data + 2, len - 2, mark == 0xfeff, out);
    } else if (len >= 3 && memcmp(data, "\xef\xbb\xbf", 3) == 0) {
        *encoding = ENCODING_UTF8_BOM;
        buf_add(out, data + 3, len - 3);
    } else {
        *encoding = ENCODING_BYTES;
        buf_add(out, data, len);
    }
    if (!fault && memchr(out->data, 0, out->len))
        fault = "it is binary, or UTF-16 with no byte order mark";
    return fault;
}

static void put_unit(struct buf *out, uint32_t unit, bool big)
{
    buf_putc(out, (char)(big ? unit >> 8 : unit));
    buf_putc(out, (char)(big ? unit : unit >> 8));
}

bool encoding_write(enum encoding encoding, const char *text, size_t len, struct buf *out)
{
    if (encoding == ENCODING_BYTES || encoding == ENCODING_UTF8_BOM) {
        buf_puts(out, encoding == ENCODING_BYTES ? "" : "\xef\xbb\xbf");
        buf_add(out, text, len);
        return true;
    }
    bool big = encoding == ENCODING_UTF16_BE;
    put_unit(out, 0xfeff, big);
    for (size_t at = 0, size; at < len; at += size) {
        if (!(size = text_utf8_length(text + at, len - at)))
            return false;
        uint32_t code = (uint8_t)text[at] & (size == 1 ? 0x7f : 0x7f >> size);
        for (size_t i = 1; i < size; i++)
            code = code << 6 | (text[at + i] & 0x3f);
        if (code >= 0x10000) {
            put_unit(out, 0xd800 | (code - 0x10000) >> 10, big);
            code = 0xdc00 | (code & 0x3ff);
        }
        put_unit(out, code, big);
    }
    return true;
}

bool encoding_from_base64(const char *text, size_t len, struct buf *out)
{
    AUTO(buf) struct buf again = { 0 };
    if (!len || !decode_base64(text, len, out) || !word_all(out->data, out->len, is_printable))
        return false;
    encode_base64(out->data, out->len, &again);
    return again.len == len && memcmp(again.data, text, len) == 0;
}

/* What the "\u00e9" at `text` stands for; 0 if there is none. */
static uint32_t escaped_unit(const char *text, size_t len)
{
    if (len < 6 || memcmp(text, "\\u", 2) != 0 || !word_all(text + 2, 4, is_hex))
        return 0;
    return strtoul((char[]){ text[2], text[3], text[4], text[5], '\0' }, NULL, 16);
}

size_t encoding_backslash(const char *text, size_t len, struct buf *out)
{
    static const char written[] = "nrtbf\\/\"'`$: ", meant[] = "\n\r\t\b\f\\/\"'`$: ";
    uint32_t code = escaped_unit(text, len);
    if (code) {
        uint32_t pair = join_surrogates(code, escaped_unit(text + 6, len - 6));
        put_utf8(out, pair ? pair : code);
        return pair ? 12 : 6;
    }
    const char *found = len > 1 && text[1] ? strchr(written, text[1]) : NULL;
    buf_putc(out, found ? meant[found - written] : *text);
    return found ? 2 : 1;
}

void encoding_unescape(const char *text, size_t len, struct buf *out)
{
    const char *end = text + len, *next;
    while ((next = memchr(text, '\\', end - text))) {
        buf_add(out, text, next - text);
        text = next + encoding_backslash(next, end - next, out);
    }
    buf_add(out, text, end - text);
}
