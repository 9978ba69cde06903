/* The files of the system's that a sandbox has in a version of its own. */
#pragma once

#include "sandbox/launch/layout.h"
#include "sandbox/proxy/proxy.h"

/* Accounts, names, and git's configuration. `own` is the run's address. */
int system_files_add(struct sandbox_layout *layout, const struct proxy_spec *proxy,
                     const struct address *own, const char *git_config);
/* The run's certificates: at SANDBOX_BUNDLE, and where the system and Java keep theirs. */
int system_files_add_trust(struct sandbox_layout *layout, const struct buf *bundle);
