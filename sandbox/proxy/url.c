#include "sandbox/proxy/url.h"

#include <ctype.h>
#include <stdio.h>

#include "sandbox/proxy/address.h"
#include "util/encode.h"
#include "util/error.h"
#include "util/text.h"

static int parse_port(const char *text, size_t len, uint16_t *out)
{
    unsigned port = 0;
    for (size_t i = 0; i < len && port <= UINT16_MAX; i++)
        port = isdigit((uint8_t)text[i]) ? port * 10 + (text[i] - '0') : UINT16_MAX + 1;
    if (!port || port > UINT16_MAX)
        return fail(EINVAL, "the port must be a number from 1 to 65535");
    *out = port;
    return 0;
}

static int normalise_name(char *name)
{
    size_t len = strlen(name);
    if (len && name[len - 1] == '.')
        name[--len] = '\0';
    const char *label = name;
    for (char *at = name;; at++) {
        if (*at && *at != '.') {
            if (!isalnum((uint8_t)*at) && *at != '-' && *at != '_')
                return fail(EINVAL, "a host's name has only letters, digits, '-', '_' and '.'");
            *at = (char)tolower((uint8_t)*at);
            continue;
        }
        if (at == label || at - label > 63)
            return fail(EINVAL, "each part of a host's name has 1 to 63 characters");
        if (!*at)
            break;
        label = at + 1;
    }
    /* A resolver would read "127.1" or "0x7f000001" as an address. */
    if (!label[strspn(label, "0123456789")] || text_starts(label, "0x"))
        return fail(EINVAL, "an IPv4 address is four decimal numbers up to 255");
    return 0;
}

int endpoint_parse(const char *text, size_t len, uint16_t port, struct endpoint *out)
{
    *out = (struct endpoint){ .port = port };
    const char *end = text + len;
    bool bracketed = len && *text == '[';
    const char *host = text + bracketed;
    const char *host_end = memchr(text, bracketed ? ']' : ':', len);
    if (bracketed && !host_end)
        return fail(EINVAL, "the bracket around an IPv6 address is not closed");
    host_end = host_end ? host_end : end;
    const char *rest = host_end + bracketed;
    if (host == host_end)
        return fail(EINVAL, "the host is missing, or is an IPv6 address without brackets");
    if ((size_t)(host_end - host) >= sizeof out->host || memchr(text, '\0', len))
        return fail(EINVAL, "the host's name is too long");
    if (rest < end && *rest != ':')
        return fail(EINVAL, "only a port may follow an address");
    if (rest < end)
        TRY(parse_port(rest + 1, end - rest - 1, &out->port));
    memcpy(out->host, host, host_end - host);

    struct address address;
    if (address_parse(out->host, &address)) {
        snprintf(out->host, sizeof out->host, "%s", address_show(&address).text);
        return 0;
    }
    return bracketed ? fail(EINVAL, "brackets hold an IPv6 address") : normalise_name(out->host);
}

struct endpoint_text endpoint_show(const struct endpoint *endpoint, uint16_t usual)
{
    struct endpoint_text shown;
    int len = snprintf(shown.text, sizeof shown.text, strchr(endpoint->host, ':') ? "[%s]" : "%s",
                       endpoint->host);
    if (endpoint->port != usual)
        snprintf(shown.text + len, sizeof shown.text - len, ":%u", endpoint->port);
    return shown;
}

bool endpoint_equal(const struct endpoint *a, const struct endpoint *b)
{
    return a->port == b->port && text_equal(a->host, b->host);
}

bool endpoint_is_loopback(const struct endpoint *endpoint)
{
    struct address address;
    return text_equal(endpoint->host, "localhost") ||
           (address_parse(endpoint->host, &address) && address_is_loopback(&address));
}

static int respell(const char *text, size_t len, struct buf *out)
{
    for (size_t i = 0; i < len; i++) {
        if (text[i] != '%') {
            buf_putc(out, text[i]);
            continue;
        }
        int byte = decode_percent_byte(text + i, len - i);
        if (byte < 0)
            return fail(EINVAL, "a '%%' in the path is not followed by two hexadecimal digits");
        encode_percent((char)byte, out);
        i += 2;
    }
    return 0;
}

/* 1 for ".", 2 for "..", else 0. */
static size_t dots(const char *text, size_t len)
{
    return len <= 2 && memcmp(text, "..", len) == 0 ? len : 0;
}

static int check_segment(const char *segment, bool strict)
{
    static const char *const separators[] = {
        "%2F", "%5C", "\\", "%00", "%252F", "%255C", "%252E"
    };
    for (size_t i = 0; strict && i < COUNT(separators); i++)
        if (strcasestr(segment, separators[i]))
            return fail(EINVAL, "a path rule cannot judge a path that holds %s", separators[i]);
    /* Some servers cut a segment at its semicolon, and so take "..;" for "..". */
    const char *semicolon = strchr(segment, ';');
    if (dots(segment, strlen(segment)) ||
        (strict && semicolon && dots(segment, semicolon - segment)))
        return fail(EINVAL, "the path holds an encoded dot segment");
    return 0;
}

int url_normalise_path(const char *path, size_t len, bool strict, struct buf *out)
{
    assert(len && *path == '/');
    size_t root = out->len;
    for (const char *at = path, *end = path + len, *next; at < end; at = next) {
        at++;
        next = memchr(at, '/', end - at);
        next = next ? next : end;
        size_t up = dots(at, next - at);
        if (up == 2 && out->len > root)
            buf_resize(out, strrchr(out->data + root, '/') - out->data);
        if (up || (strict && at == next)) {
            if (next == end)
                buf_putc(out, '/');
            continue;
        }
        buf_putc(out, '/');
        size_t start = out->len;
        TRY(respell(at, next - at, out));
        TRY(check_segment(out->data + start, strict));
    }
    return 0;
}
