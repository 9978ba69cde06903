/* The variables that a sandbox starts with. */
#pragma once

#include "util/process.h"

/* Those of this process that are known to hold no secret and to name no host socket. */
void environment_inherit(struct strings *env, bool has_hosts_system);
/* Puts the guest first on PATH, and sets HOME unless the user has. */
void environment_finish(struct strings *env, const char *home);
/* `entry` is NAME=VALUE, or NAME for this process's value: -ENOENT if it has none. */
int environment_add(struct strings *env, const char *entry);
/* Sets each NAME=VALUE whose name is not set yet. A value "$OTHER" is that variable of `env`. */
void environment_add_defaults(struct strings *env, const struct strings *defaults);
