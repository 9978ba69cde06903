#include "sandbox/proxy/address.h"

#include <arpa/inet.h>

static const struct address mapped = { { [10] = 0xff, [11] = 0xff } };

static const struct {
    uint8_t bytes[4];
    unsigned bits;
} local_v4[] = {
    { { 0 }, 8 },                 /* unspecified */
    { { 10 }, 8 },                /* private */
    { { 100, 64 }, 10 },          /* shared: carriers, VPNs */
    { { 127 }, 8 },               /* loopback */
    { { 168, 63, 129, 16 }, 32 }, /* Azure's channel to a machine's own host */
    { { 169, 254 }, 16 },         /* link-local */
    { { 172, 16 }, 12 },          /* private */
    { { 192, 0, 0 }, 24 },        /* protocol assignments */
    { { 192, 168 }, 16 },         /* private */
    { { 224 }, 3 },               /* multicast, reserved, broadcast */
};

/* IPv6 networks that lead to an IPv4 address, and where that stands. */
static const struct {
    struct address network;
    unsigned bits, at;
} carriers[] = {
    { { { [10] = 0xff, [11] = 0xff } }, 96, 12 }, /* mapped */
    { { { 0x00, 0x64, 0xff, 0x9b } }, 96, 12 },   /* NAT64 */
    { { { 0x20, 0x02 } }, 16, 2 },                /* 6to4 */
};

struct address address_from_v4(const void *bytes)
{
    struct address address = mapped;
    memcpy(address.bytes + 12, bytes, 4);
    return address;
}

bool address_parse(const char *text, struct address *out)
{
    *out = mapped;
    return inet_pton(AF_INET, text, out->bytes + 12) == 1 ||
           inet_pton(AF_INET6, text, out->bytes) == 1;
}

struct address_text address_show(const struct address *address)
{
    struct address_text shown = { "" };
    if (address_is_v4(address))
        inet_ntop(AF_INET, address->bytes + 12, shown.text, sizeof shown.text);
    else
        inet_ntop(AF_INET6, address->bytes, shown.text, sizeof shown.text);
    return shown;
}

struct socket_address address_with_port(const struct address *address, uint16_t port)
{
    struct socket_address out = { .six = { AF_INET6, htons(port) }, .len = sizeof out.six };
    memcpy(&out.six.sin6_addr, address->bytes, 16);
    if (address_is_v4(address)) {
        out = (struct socket_address){ .four = { AF_INET, htons(port) }, .len = sizeof out.four };
        memcpy(&out.four.sin_addr, address->bytes + 12, 4);
    }
    return out;
}

bool address_within(const struct address *address, const struct address *network, unsigned bits)
{
    assert(bits <= 128);
    unsigned whole = bits / 8, rest = bits % 8;
    return memcmp(address->bytes, network->bytes, whole) == 0 &&
           (!rest || (address->bytes[whole] ^ network->bytes[whole]) >> (8 - rest) == 0);
}

bool address_is_v4(const struct address *address)
{
    return address_within(address, &mapped, 96);
}

bool address_is_loopback(const struct address *address)
{
    static const struct address v6 = { { [15] = 1 } };
    return address_is_v4(address) ? address->bytes[12] == 127 : address_within(address, &v6, 128);
}

static bool is_public_v4(const uint8_t *bytes)
{
    struct address address = address_from_v4(bytes);
    for (size_t i = 0; i < COUNT(local_v4); i++) {
        struct address network = address_from_v4(local_v4[i].bytes);
        if (address_within(&address, &network, 96 + local_v4[i].bits))
            return false;
    }
    return true;
}

bool address_is_public(const struct address *address)
{
    static const struct address global = { { 0x20 } }, teredo = { { 0x20, 0x01 } };
    for (size_t i = 0; i < COUNT(carriers); i++)
        if (address_within(address, &carriers[i].network, carriers[i].bits))
            return is_public_v4(address->bytes + carriers[i].at);
    return address_within(address, &global, 3) && !address_within(address, &teredo, 32);
}
