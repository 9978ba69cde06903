/* The user's own set-up of their agents and tools, on its way into the private home. */
#pragma once

#include "cli/setup/profiles/copies.h"

struct own_setup {
    struct setup *setup;
    const struct repo *repo;
    const struct secret_key *key;
    struct copier copier;
    struct strings handled; /* usual paths that are not to be copied as they are */
};

/* Fills the set-up's home_files, once its policy is resolved and its layout has the shares. */
int own_setup_load(const struct repo *repo, const struct secret_key *key, struct setup *setup);

/* The rest is for an agent_program's `furnish`. */

/* Appends a settings file, masked, and with the paths that it has in the sandbox. False if the
 * profile does not list it or it is missing, or, with a warning, if it is of no use. */
bool own_setup_read(struct own_setup *own, const struct agent *agent, const char *usual,
                    struct buf *out);
/* The same as an object, which is empty in those cases. The caller owns it. With `pick`, only what
 * that returns is masked, as if it were an .mcp.json. */
json_t *own_setup_read_json(struct own_setup *own, const struct agent *agent, const char *usual,
                            json_t *(*pick)(const struct own_setup *own, json_t *whole));
void own_setup_put(struct own_setup *own, enum home_kind kind, const char *usual, const char *text);
void own_setup_put_json(struct own_setup *own, enum home_kind kind, const char *usual,
                        const json_t *value);
/* Takes back what an earlier run put at a path, unless this one puts something there too. */
void own_setup_claim(struct own_setup *own, const char *usual);
