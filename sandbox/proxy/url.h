/* Hosts and paths, each in the one form in which it is matched and sent on. Failures are -EINVAL,
 * with a message that does not quote the input. */
#pragma once

#include "util/buf.h"

enum {
    PORT_HTTP = 80,
    PORT_HTTPS = 443,
};

struct endpoint {
    char host[254]; /* a name in lower case with no last dot, or an address without brackets */
    uint16_t port;
};

struct endpoint_text {
    char text[264];
};

/* Reads HOST[:PORT]. `port` is what a missing one stands for. */
int endpoint_parse(const char *text, size_t len, uint16_t port, struct endpoint *out);
/* The reverse: the port is left out if it is `usual`. */
struct endpoint_text endpoint_show(const struct endpoint *endpoint, uint16_t usual);
bool endpoint_equal(const struct endpoint *a, const struct endpoint *b);
/* Whether the host is "localhost" or a loopback address. */
bool endpoint_is_loopback(const struct endpoint *endpoint);

/* Appends a path that begins with a slash, with dot segments resolved and escapes in one spelling.
 * A `strict` one is for a path rule to judge: runs of slashes become one, and what some servers
 * would take for a separator is refused. */
int url_normalise_path(const char *path, size_t len, bool strict, struct buf *out);
