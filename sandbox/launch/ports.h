/* Which ports are published for a workspace: STORE/private/ID/ports has a file for each, named
 * PORT:INNER, that its relay keeps locked. */
#pragma once

#include "util/base.h"

struct published_port {
    uint16_t outer, inner;
};

struct port_list {
    struct published_port *items;
    size_t count, room;
};

/* They are listed until this process ends. */
int ports_announce(const char *store, uint64_t id, const struct port_list *ports);
/* In order. */
int ports_list(const char *store, uint64_t id, struct port_list *out);
