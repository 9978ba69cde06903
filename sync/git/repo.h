/* A repository on the host, and git run on it. Never one inside a workspace. */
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
};

/* Finds the repository from `dir` as git does. From inside a workspace it finds the repository that
 * the workspace came from. `env` may be NULL for this process's own. */
int repo_find(const char *dir, char *const *env, struct repo *out);
void repo_drop(struct repo *repo);

/* Runs git at the top of the working tree, with no hooks and no fsmonitor. `input` and `out` may be
 * NULL. Any status but 0 is an error, with git's own words as its message. */
int repo_git(const struct repo *repo, const char *const *args, const struct buf *input,
             struct buf *out);

struct git_call {
    const char *const *args;
    const char *const *env; /* more NAME=VALUE, or NULL */
    const struct buf *input;
    struct buf *out, *err;
};

/* The same, but returns git's exit status. */
int repo_git_status(const struct repo *repo, const struct git_call *call);
/* Starts call->args with call->env, for streaming; in, out and err are as for process_start. */
int repo_git_start(const struct repo *repo, const struct git_call *call, int in, int out, int err,
                   struct process *child);
