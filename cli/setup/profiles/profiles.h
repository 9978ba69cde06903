/* What an agent program needs in order to work in a sandbox. */
#pragma once

#include "cli/setup/setup.h"

/* Adds the profile's credentials, grants, variables and directories, and one of `agents`. */
int profile_apply(struct setup *setup, const char *name);
/* Appends the values that wsfs itself has for a field of one profile, or of all with NULL. */
void profile_list_builtin(const char *name, const char *field, struct strings *out);
