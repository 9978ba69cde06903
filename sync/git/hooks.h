/* The hooks that git runs in a repository on the host, and wsfs.hooks. */
#pragma once

#include "sync/git/config.h"

/* Where git looks for them, resolved; the caller owns it. NULL if that is missing or in a
 * workspace, or if it is the user's directory for all repositories. */
char *hooks_directory(const struct repo *repo, const struct config *config);
/* Whether the entry is one of the repository's own hook.NAME.* settings. */
bool hooks_is_setting(const struct config_entry *entry);

/* Whether workspaces get the hooks. Fails if the setting is malformed. */
int hooks_are_given(const struct config *config, bool *given);
/* What to tell a person whose repository has hooks while the setting is unset; else NULL. */
const char *hooks_advice(const struct repo *repo, const struct config *config);
