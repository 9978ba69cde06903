/* The sandbox's system-wide git configuration. */
#pragma once

#include "cli/setup/setup.h"

/* `key` is SECTION[.SUBSECTION].NAME. */
void git_settings_add(struct setup *setup, const char *key, const char *value);
/* Adds what the sandbox's git learns of the user's configuration. */
void git_settings_copy(struct setup *setup);
