/* A repository on the host. Never one inside a workspace. */
#pragma once

#include "util/process.h"

struct repo {
    char *worktree;   /* all four are absolute and resolved */
    char *git_dir;    /* of this working tree */
    char *common_dir; /* shared by linked worktrees */
    char *store;      /* common_dir/wsfs, which may not exist yet */
    /* Where the search began, relative to the working tree or to the mount: "" or "src/". */
    char *prefix;
    char *mount; /* the workspace's mount that it began in, or NULL */
    /* What git runs with: the caller's environment, less what would point git elsewhere, and with
     * prompts, lazy fetches, replace refs and optional locks off. */
    struct strings env;
    const char *const *settings; /* more of git's, as NAME=VALUE; static, or NULL */
    size_t output_max;           /* what git may print at once; 0 for no bound */
};

/* Finds the repository from `dir` as git does. From inside a workspace it finds the repository that
 * the workspace came from. `env` may be NULL for this process's own. */
int repo_find(const char *dir, char *const *env, struct repo *out);
/* The same for another working tree than the one that `from`'s environment may name. */
int repo_find_other(const struct repo *from, const char *dir, struct repo *out);
/* The submodule or nested repository whose top is `prefix`, with the store of `top`. Returns 1, or
 * 0 if there is none: a .git that git cannot use makes no repository, for git as here. */
int repo_find_nested(const struct repo *top, const char *prefix, struct repo *out);
/* With these changes, as for env_change, to git's environment. */
void repo_copy(const struct repo *repo, const char *const *changes, struct repo *out);
void repo_drop(struct repo *repo);

/* The working tree's name in git, which stays when the repository is moved: "." for the main one.
 */
const char *repo_worktree_name(const struct repo *repo);

/* Appends a file of git's, if it is there. */
int repo_read_file(const char *dir, const char *name, struct buf *out);
