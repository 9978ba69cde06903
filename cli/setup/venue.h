/* Where a command runs, and within which limits: --image, --on, --memory, --cpus and --pids. */
#pragma once

#include "cli/cli.h"
#include "sandbox/image/image.h"
#include "sandbox/launch/layout.h"
#include "sandbox/launch/run_limits.h"
#include "sandbox/remote/target.h"

/* Zero is this machine's own system, without limits. */
struct venue {
    struct image image;          /* has a root if the command runs in one here */
    struct remote_target target; /* has a name if it runs elsewhere */
    struct run_limits limits;
};

/* Gives the layout its root, and `env` the variables of the system. Needs cli->client. */
int venue_load(const struct cli *cli, const struct config *config, struct venue *venue,
               struct sandbox_layout *layout, struct strings *env, struct strings *warnings);
void venue_drop(struct venue *venue);

static inline bool venue_is_far(const struct venue *venue)
{
    return venue->target.name;
}

static inline bool venue_is_host(const struct venue *venue)
{
    return !venue_is_far(venue) && !venue->image.root;
}
