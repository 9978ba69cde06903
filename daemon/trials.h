/* Trials: workspaces that no list shows, and that last only as long as one connection. */
#pragma once

#include "daemon/registry.h"

/* Removes those that the connection made, in use or not. With NULL, those of an earlier daemon,
 * once the process that made them has ended: its checks may still be running there. */
void trials_remove(struct registry *registry, const void *owner);
