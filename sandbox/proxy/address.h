/* IP addresses, and which of them lie beyond this machine and its local networks. */
#pragma once

#include <netinet/in.h>

#include "util/base.h"

/* IPv4 is held in its IPv6-mapped form. */
struct address {
    uint8_t bytes[16];
};

struct address_text {
    char text[46];
};

/* As bind and connect take it. */
struct socket_address {
    union {
        struct sockaddr any;
        struct sockaddr_in four;
        struct sockaddr_in6 six;
    };
    socklen_t len;
};

#define ADDRESS_V4(a, b, c, d) ((struct address){ { [10] = 0xff, 0xff, a, b, c, d } })
#define LOOPBACK_V4 ADDRESS_V4(127, 0, 0, 1)
#define LOOPBACK_V6 ((struct address){ { [15] = 1 } })

/* Takes four decimal numbers, or IPv6 without brackets. */
bool address_parse(const char *text, struct address *out);
struct address address_from_v4(const void *bytes);
struct address_text address_show(const struct address *address);
struct socket_address address_with_port(const struct address *address, uint16_t port);
bool address_is_v4(const struct address *address);
bool address_is_loopback(const struct address *address);
/* False for loopback, private, link-local, unspecified and multicast addresses, and for the IPv6
 * forms that carry one of those. */
bool address_is_public(const struct address *address);
/* Whether the first `bits` of the 128 are the same. */
bool address_within(const struct address *address, const struct address *network, unsigned bits);
