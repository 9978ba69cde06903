/* Which of the user's package caches a sandbox has, and what of them it does not. */
#pragma once

#include "sandbox/launch/layout.h"

/* Adds those that exist, after the shares. `defaults` gets the variables that lead tools to a cache
 * that is not at its usual place. */
void caches_add_usual(struct sandbox_layout *layout, struct strings *defaults,
                      struct strings *warnings);
/* Points pnpm at the store that the checkout's node_modules came from, which is empty unless it
 * `may_share`. pnpm would make a new one on the workspace's filesystem, and refuse node_modules. */
void caches_pin_pnpm_store(struct sandbox_layout *layout, const char *worktree, bool may_share,
                           struct strings *defaults);
/* One that the user named: absolute, or beginning with "~/". It fails as layout_add_cache does. */
int caches_add_path(struct sandbox_layout *layout, const char *path);
