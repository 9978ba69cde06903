/* Ports on the host's loopback that lead to servers in a workspace's network. */
#pragma once

#include "sandbox/launch/ports.h"
#include "util/process.h"

/* Zero is empty. */
struct publisher {
    struct port_list ports;
    VEC(int) listeners; /* one for each */
    struct process process;
    const char *store; /* these two are set by the time it starts */
    uint64_t id;
    pid_t far_run; /* if not 0, the ports are those of this run on another machine */
    bool outlives; /* the relay outlives this process, and ends with the workspace's last run */
};

/* `text` is PORT[:INNER]; a PORT of 0 takes any that is free. Listens at once. */
int publisher_add(struct publisher *publisher, const char *text);
/* Relays connections, in a process of its own. `network` is -1 with a far run. */
int publisher_start(struct publisher *publisher, int network);
void publisher_drop(struct publisher *publisher);
