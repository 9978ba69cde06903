/* Grants for the registries that the user's package managers are configured to use. */
#pragma once

#include "cli/setup/setup.h"

/* Allows downloads from them, and points the manager in the sandbox at them. */
int registries_grant(struct setup *setup, const char *name);
