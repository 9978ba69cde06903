/* Ports of this machine's loopback that no sandbox may reach, whatever its rules and forwards say.
 * A port is closed while an abstract socket has its name. Those names belong to a network
 * namespace, as loopback does, so it holds for the runs of every repository, and for those already
 * running. */
#pragma once

#include "sandbox/proxy/resolve.h"

/* Returns a descriptor. The port stays closed for as long as that is open. */
int closed_port_claim(uint16_t port);
/* -EPERM if the port is closed at any of the addresses. */
int closed_port_check(const struct addresses *list, uint16_t port);
