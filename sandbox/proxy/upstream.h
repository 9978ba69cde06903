/* Connections from the proxy to the hosts that the rules allow. */
#pragma once

#include <pthread.h>

#include "sandbox/proxy/resolve.h"
#include "sandbox/proxy/settings.h"
#include "sandbox/proxy/stream.h"

/* What all of them share. */
struct dialer {
    const struct proxy_policy *policy;
    int stop;
    pthread_mutex_t lock;
    SSL_CTX *verifier; /* made at first use, since reading the roots takes a while */
};

enum transport {
    TRANSPORT_PLAIN,  /* HTTP */
    TRANSPORT_TUNNEL, /* the client's own bytes */
    TRANSPORT_TLS,    /* verified */
    TRANSPORT_EITHER, /* for loopback: TLS if the server speaks it, else HTTP */
};

struct upstream {
    struct stream stream;
    struct endpoint host;
    enum transport transport; /* as it was asked for */
    bool forwarded;           /* requests go to the host's proxy, with whole URLs */
    struct buf login;         /* and with this header line */
};

#define UPSTREAM_EMPTY ((struct upstream){ .stream.fd = -1 })

/* Keeps the connection that is there if it leads to the same place and is still good. -EPERM for an
 * address that no rule names, -ETIMEDOUT and -EIO all come with a message. */
int upstream_open(struct dialer *dialer, const struct endpoint *host, enum transport transport,
                  struct upstream *upstream);
void upstream_drop(struct upstream *upstream);

/* Sets stream->fd to a connection to the first of the addresses that answers. No rule is asked. */
int upstream_connect(const struct addresses *list, uint16_t port, struct stream *stream,
                     int64_t deadline);
