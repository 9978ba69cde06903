/* A cache of the host's as a mount that is not yet attached. For a process that is privileged in
 * the sandbox's user namespace, with a copy of the host's mounts of its own. */
#pragma once

#include "sandbox/launch/layout.h"

/* An overlay whose changes are kept in `folder`. Only one at a time may use a folder. */
int cache_mount_overlay(const struct sandbox_layout *layout, const struct sandbox_place *cache,
                        const char *folder);
/* For where there is no overlay. What is hidden in it is empty. */
int cache_mount_read_only(const struct sandbox_layout *layout, const struct sandbox_place *cache);
