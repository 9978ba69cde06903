/* A run's proxy, in a process of its own. It ends when its channel closes. */
#pragma once

#include "sandbox/proxy/proxy.h"
#include "util/process.h"

/* This process must have one thread. Appends the certificates, if the policy needs a bundle. */
int proxy_process_start(const struct proxy_spec *spec, struct process *proxy, struct buf *bundle);
/* Gives it the entrances, once they are open. Only it keeps them: if it dies, its clients must be
 * refused and not kept waiting. */
int proxy_process_open(const struct process *proxy, struct entrances *entrances);
void proxy_process_drop(struct process *proxy);
