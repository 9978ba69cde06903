/* When the store is collected, and what it may keep. */
#pragma once

#include "daemon/registry.h"

/* Whether a collection is worth its cost now, when the store was last written `quiet` nanoseconds
 * ago. */
bool collect_is_due(struct registry *registry, int64_t quiet);
/* With the settings of one of the store's working trees. The log and the next command hear of
 * what goes wrong. */
void collect_unasked(struct registry *registry);
