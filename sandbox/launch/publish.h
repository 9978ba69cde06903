/* Ports on the host's loopback that lead to servers in a workspace's network. */
#pragma once

#include "util/process.h"

struct published_port {
    uint16_t outer, inner;
};

/* Zero is empty. */
struct publisher {
    VEC(struct published_port) ports;
    VEC(int) listeners; /* one for each */
    struct process process;
    /* If set, the relay outlives this process, and ends with the last run of this workspace. */
    const char *store;
    uint64_t id;
};

/* `text` is PORT[:INNER]; a PORT of 0 takes any that is free. Listens at once. */
int publisher_add(struct publisher *publisher, const char *text);
/* Relays connections, in a process of its own. */
int publisher_start(struct publisher *publisher, int network);
void publisher_drop(struct publisher *publisher);
