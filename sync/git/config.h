/* The user's git configuration, as git reads it for a repository on the host. */
#pragma once

#include "sync/git/run.h"

struct config_entry {
    char *scope; /* system, global, local, worktree or command */
    char *key;   /* section and name in lower case: "wsfs.capturelimit" */
    char *value; /* NULL for a key that stands alone */
};

/* In git's order, so the last of a key wins. */
struct config {
    struct config_entry *items;
    size_t count, room;
};

int config_load(const struct repo *repo, struct config *out);
/* One file alone, without its includes. */
int config_load_file(const struct repo *repo, const char *path, struct config *out);
void config_drop(struct config *list);

/* Keys may be given in any case, apart from a subsection. NULL if unset. */
const char *config_get(const struct config *config, const char *key);
void config_get_all(const struct config *config, const char *key, struct strings *out);
/* These leave *value alone if the key is unset, and fail, naming it, if it is malformed. */
int config_get_bool(const struct config *config, const char *key, bool *value);
int config_get_size(const struct config *config, const char *key, uint64_t *value);
int config_get_duration(const struct config *config, const char *key, uint64_t *seconds);

/* The value of a setting that is a path, without the mark ":(optional)". NULL stays NULL. */
const char *config_path(const char *value);
/* Bytes in an object id. */
size_t config_id_len(const struct config *config);

enum config_rules {
    CONFIG_EXCLUDES,
    CONFIG_ATTRIBUTES,
};

/* Ignore rules that come before all others. pnpm makes a store in a workspace, whose files cannot
 * be linked to the user's own. */
#define CONFIG_BUILT_IN_EXCLUDES ".pnpm-store/\n"

/* Appends the paths of the files with such rules, which need not exist: the user's own, if there is
 * a place for it, and last the repository's. */
int config_rule_files(const struct repo *repo, const struct config *config, enum config_rules which,
                      struct strings *out);
