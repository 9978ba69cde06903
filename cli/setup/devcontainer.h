/* The image of the repository's devcontainer.json. That is read from the working tree on the host,
 * since a workspace's is the agent's. */
#pragma once

#include "cli/cli.h"

#define DEVCONTAINER "devcontainer"

/* Zero is empty. */
struct devcontainer {
    char *image;
    char *user; /* or NULL */
    struct strings env;
};

/* It has a Dockerfile built, if it `may_build` and has not done so before. `warnings` gets what
 * wsfs does not support. Needs cli->client. */
int devcontainer_load(const struct cli *cli, bool may_build, struct devcontainer *out,
                      struct strings *warnings);
void devcontainer_drop(struct devcontainer *container);
