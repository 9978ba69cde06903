/* The options of a workspace's last `run --agent`, kept in STORE/private/ID/agent. */
#pragma once

#include "util/buf.h"

/* Zero is empty. */
struct last_agent {
    char *profile;
    char *dir;              /* where it started, relative to the top of the workspace */
    struct strings options; /* as "--NAME=VALUE", with "--agent=PROFILE" among them */
};

/* `options` are as from setup_given_options. Each --env that has a value is left out. */
int last_agent_save(const char *store, uint64_t id, const char *dir, const struct strings *options);
/* -ENOENT if no agent has run there. */
int last_agent_read(const char *store, uint64_t id, struct last_agent *out);
void last_agent_drop(struct last_agent *last);
