/* The sockets at which a far command reaches home, and home its servers. */
#pragma once

#include "sandbox/link/control.h"
#include "sandbox/link/mux.h"

/* Listens, appends the ports, and from then on opens a lane for each connection. `own` stands for
 * SANDBOX_OWN. */
int doors_open(struct mux *mux, const struct far_setup *setup, const char *own,
               struct numbers *ports);
/* For mux_start: the address is a port on loopback. */
int doors_dial(void *context, uint32_t port);
