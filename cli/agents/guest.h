/* What the `wsfs` of a sandbox may do to its workspace. It runs in the proxy's process, or in a far
 * run's relay. */
#pragma once

#include "cli/cli.h"
#include "cli/supervise/pulse.h"
#include "sandbox/launch/guest_requests.h"

struct guest {
    const struct repo *repo;
    const struct workspace *workspace;
    struct pulse *pulse;
};

/* Borrows the guest. */
struct guest_service guest_service(struct guest *guest);
