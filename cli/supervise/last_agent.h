/* The options of a workspace's last `run --agent`, kept in STORE/private/ID/agent. */
#pragma once

#include "util/buf.h"

/* `options` are as from setup_given_options. Each --env that has a value is left out. */
int last_agent_save(const char *store, uint64_t id, const struct strings *options);
/* Appends the profile, and the options as "--NAME=VALUE" with "--agent=PROFILE" among them.
 * -ENOENT if no agent has run there. */
int last_agent_read(const char *store, uint64_t id, struct buf *profile, struct strings *options);
