/* Home's ends of a far run's connections. Each is a Unix socket in STORE/private/ID/sockets, named
 * after the run's process, so the proxy serves a far command as it does one here. */
#pragma once

#include "sandbox/launch/guest_requests.h"
#include "sandbox/link/control.h"
#include "sandbox/link/mux.h"
#include "sandbox/proxy/entrance.h"

struct far_sockets {
    int dir;
    pid_t run;
    struct entrances *entrances;
    struct numbers doors; /* the index of each one's entrance */
    int guest, ports;     /* listeners that are not the proxy's */

    struct mux *mux;
    const struct guest_service *service;
    _Atomic int waiting_guests;
};

#define FAR_SOCKETS_EMPTY ((struct far_sockets){ .dir = -1, .guest = -1, .ports = -1 })

/* Gives a descriptor to each of the entrances that a far side can have. */
int far_sockets_open(const char *store, uint64_t id, struct entrances *entrances,
                     struct far_sockets *out);
void far_sockets_drop(struct far_sockets *sockets);

void far_sockets_describe(const struct far_sockets *sockets, struct far_setup *setup);
/* For mux_start. */
int far_sockets_dial(void *context, uint32_t door);
/* Starts the threads that answer the guest's requests, and lead published ports there. */
int far_sockets_serve(struct far_sockets *sockets, struct mux *mux,
                      const struct guest_service *service);
