/* What the sandbox sees of the user's own tools. */
#pragma once

#include "sandbox/launch/layout.h"

/* Shares the toolchains that are installed, less their credential files. */
void toolchains_share(struct sandbox_layout *layout);
/* The same for a path that the user named: absolute, or beginning with "~/". */
int toolchains_share_path(struct sandbox_layout *layout, const char *path);
/* Hides the credential files in the top levels of a directory that the user named. */
void toolchains_hide_secrets(struct sandbox_layout *layout, const char *path);
