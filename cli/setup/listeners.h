/* The TCP ports at which something answers on this machine's loopback. */
#pragma once

#include "util/buf.h"

/* Zero is empty. The kernel is asked at the first use, and nothing is connected to. */
struct listeners {
    uint16_t *items;
    size_t count, room;
    bool is_read;
};

/* False too if the kernel does not tell. */
bool listeners_have(struct listeners *listeners, uint16_t port);
