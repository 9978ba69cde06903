/* The project as it lies on the host: the paths that lead to it, and what leads out of it. */
#pragma once

#include "cli/setup/setup.h"

/* Remembers, for all later sandboxes, the path with a symbolic link by which $PWD or -C has reached
 * the repository. */
void project_note_path(const struct cli *cli);
/* Does that, and makes each remembered path that still leads to the repository do so inside. */
void project_add_paths(const struct cli *cli, struct sandbox_layout *layout);

/* Says what of the project the sandbox lacks, once for each workspace. Needs cli->client. */
void project_advise(const struct cli *cli, const struct setup *setup,
                    const struct workspace *workspace);
