/* What it takes to recognise a repository's secrets, read from the host as it is now. */
#pragma once

#include <sys/stat.h>

#include "secrets/known/known.h"
#include "secrets/rules/rules.h"
#include "sync/git/config.h"
#include "sync/model/report.h"

#define KEYRING_SETTINGS ".wsfsconfig"

struct keyring {
    struct secret_rules *rules;
    struct secret_key key;
    struct secret_known *known;
};

/* The rules of .wsfsconfig and of the user's configuration. -EINVAL, naming it, for a bad setting.
 */
int keyring_rules(const struct repo *repo, const struct config *config, struct secret_rules **out);

/* Loads the rules and the key, and takes the known values from git's configuration and from the
 * masked and hidden files that `report` names; one that has gone is passed over. It costs one git
 * call, two with a .wsfsconfig. With a NULL report there are only the configuration's values. */
int keyring_load(const struct repo *repo, const struct scan_report *report, struct keyring *out);
void keyring_drop(struct keyring *keyring);

/* The two sources of known values, for secret_known_new. Both need the rules and the key. */
void keyring_setting_values(const struct keyring *keyring, const struct config *config,
                            struct strings *out);
void keyring_file_values(const struct keyring *keyring, const char *worktree,
                         const struct scan_report *report, struct strings *out);
/* The values of one file, or of the first files under a directory. */
void keyring_path_values(const struct keyring *keyring, const char *worktree, const char *path,
                         unsigned facts, struct strings *out);

/* Appends as much of a file as secret_judge needs, through symbolic links. -EISDIR or -EINVAL, with
 * *st filled in, for what is not a regular file. */
int keyring_read(const char *worktree, const char *path, struct buf *out, struct stat *st);
