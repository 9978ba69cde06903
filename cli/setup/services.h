/* The services on the host's loopback that a project's dotenv files name. */
#pragma once

#include "cli/cli.h"
#include "sandbox/proxy/forward.h"

/* Says, once for each workspace and port, how to reach one that listens and has no forward. `scan`
 * is the workspace's inherited one. It prints no value but the port, and connects to nothing. */
int services_advise(const struct cli *cli, const struct workspace *workspace, struct view *scan,
                    const struct forwards *forwards);
