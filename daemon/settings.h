/* The settings that the daemon itself obeys. */
#pragma once

#include "daemon/registry.h"

struct settings {
    uint64_t quota;        /* wsfs.quota; 0 for none */
    uint64_t keep;         /* wsfs.keep, in seconds */
    uint64_t keep_ignored; /* wsfs.keepIgnored, in bytes */
};

/* Reads them as they are now, and holds every workspace to the quota. One that cannot be read gives
 * an error, but *out is still good for gc: that setting bounds nothing in it. */
int settings_apply(struct registry *registry, const struct repo *repo, struct settings *out);
/* Holds one workspace to that quota. */
void settings_limit(struct ws *ws);
/* For a successor of the daemon: holds the mounted workspaces to the quota that was last read. */
void settings_restore(struct registry *registry);
