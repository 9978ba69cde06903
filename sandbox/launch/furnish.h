/* What bubblewrap cannot do, done before the command starts: the private home at the user's own
 * path, the caches, and the proxy's sockets. A helper process enters the user namespace that owns
 * the workspace's network, where it is root, and carries mounts into the sandbox by descriptor. */
#pragma once

#include "sandbox/launch/layout.h"
#include "sandbox/launch/runs.h"
#include "sandbox/proxy/entrance.h"

struct furnishing {
    const char *store;
    uint64_t id;
    const struct sandbox_layout *layout; /* final */
    const struct run_slot *slot;         /* open, with the network */
    pid_t init;
    struct entrances *entrances; /* all but the Unix sockets get their descriptors and ports */
    struct strings *warnings;
};

/* The process must have one thread. */
int furnish(const struct furnishing *job);

/* How an entrance's socket and port go from one process to another. Passing closes it here. */
int furnish_pass_entrance(int channel, struct entrance *entrance);
int furnish_take_entrance(int channel, struct entrance *entrance);
