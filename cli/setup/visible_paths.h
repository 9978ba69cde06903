/* Which of the host's files a repository's sandboxes see. */
#pragma once

#include "sandbox/launch/layout.h"
#include "sync/git/repo.h"

/* The system, the toolchains and `shares`, and nothing of the repository or of any workspace. */
int visible_paths_plan(const struct repo *repo, bool with_toolchains, const struct strings *shares,
                       struct sandbox_layout *layout, struct strings *warnings);
