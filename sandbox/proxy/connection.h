/* One client that speaks HTTP or TLS, from its first byte to its last. */
#pragma once

#include "sandbox/proxy/service.h"

/* Borrows the socket, which is non-blocking. It waits, so each connection has a thread. */
void connection_serve(struct service *service, int fd, const struct entrance *entrance);
/* Tells a client that there are too many others, without waiting. */
void connection_turn_away(struct service *service, int fd);
