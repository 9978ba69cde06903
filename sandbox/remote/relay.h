/* The process that has a far run's connection. To its parent it is a sandbox's first process
 * (sandbox/guest/channel.h), whose MESSAGE_EXITED comes once all the work is home. If the parent
 * dies, it still ends the command and brings that work. */
#pragma once

#include "sandbox/remote/remote.h"
#include "sandbox/remote/sockets.h"
#include "sandbox/remote/streams.h"

struct relay_parts {
    const struct remote_launch *job;
    struct far_sockets *sockets;
    struct far_streams streams;
    struct termios modes; /* for the far terminal */
};

/* It leaves threads running, so the process ends after it. */
int relay_serve(struct relay_parts *parts, int parent);
