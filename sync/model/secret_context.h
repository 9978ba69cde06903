/* What it takes to recognise a repository's secrets, read from the host as it is now. */
#pragma once

#include <sys/stat.h>

#include "secrets/known/known.h"
#include "secrets/rules/rules.h"
#include "sync/git/config.h"
#include "sync/model/report.h"

#define SECRET_SETTINGS_FILE ".wsfsconfig"

struct secret_context {
    struct secret_rules *rules;
    struct secret_key key;
    struct secret_known *known;
};

/* The rules of .wsfsconfig and of the user's configuration. -EINVAL, naming it, for a bad setting.
 */
int secret_context_rules(const struct repo *repo, const struct config *config,
                         struct secret_rules **out);

/* Loads the rules and the key, and takes the known values from git's configuration and from the
 * masked and hidden files that `report` names; one that has gone is passed over. It costs one git
 * call, two with a .wsfsconfig. With a NULL report there are only the configuration's values. */
int secret_context_load(const struct repo *repo, const struct scan_report *report,
                        struct secret_context *out);
/* The same into an empty context, without the git call for a configuration that is at hand. */
int secret_context_load_with(const struct repo *repo, const struct config *config,
                             const struct scan_report *report, struct secret_context *out);
void secret_context_drop(struct secret_context *secrets);

/* The known values, and those of the configuration alone. Both need the rules and the key. */
void secret_context_values(const struct secret_context *secrets, const char *worktree,
                           const struct config *config, const struct scan_report *report,
                           struct strings *out);
void secret_context_setting_values(const struct secret_context *secrets,
                                   const struct config *config, struct strings *out);
/* The values of one file, or of the first files under a directory. */
void secret_context_path_values(const struct secret_context *secrets, const char *worktree,
                                const char *path, unsigned facts, struct strings *out);

/* Appends as much of a file as secret_judge needs, through symbolic links. -EISDIR or -EINVAL, with
 * *st filled in, for what is not a regular file, and -EXDEV for a link into a workspace. */
int secret_context_read(const char *worktree, const char *path, unsigned facts, struct buf *out,
                        struct stat *st);
