/* Services of the host's that a sandbox reaches with any protocol: one port or socket each. */
#pragma once

#include "sandbox/proxy/url.h"

struct forward {
    uint16_t port;        /* on the sandbox's loopback; 0 for a socket */
    struct endpoint host; /* where that leads */
    char *socket;         /* an absolute path, the same on both sides */
};

/* Zero is empty. */
struct forwards {
    struct forward *items;
    size_t count, room;
};

/* `text` is PORT, PORT:HOST:HOSTPORT or a socket's absolute path. */
int forward_parse(const char *text, struct forward *out);
void forward_drop(struct forward *forward);
void forwards_drop(struct forwards *list);
/* HOST:PORT or the path. The caller owns it. */
char *forward_target(const struct forward *forward);

/* Returns a non-blocking connection to the service. It waits as stream_wait does. */
int forward_connect(const struct forward *forward, int stop, int64_t deadline);
/* Fails, with the cause, if nothing listens there. */
int forward_probe(const struct forward *forward);
