/* Making room in the private home for what is grafted on it. This runs on the host, and the agent
 * controls that home: no link is followed, and nothing of the agent's is deleted. */
#pragma once

#include "sandbox/launch/layout.h"

/* `is_alone`: no other run of the workspace is using the home. */
int home_prepare(const char *store, uint64_t id, const struct sandbox_layout *layout, bool is_alone,
                 struct strings *warnings);
