/* A workspace's work as a branch of the host's repository. */
#pragma once

#include "sync/gate/gate.h"
#include "sync/merge/selection.h"

struct branch_request {
    struct checkout *checkout;
    const struct workspace *workspace;
    const char *branch;  /* without refs/heads/ */
    const char *message; /* for the uncommitted work; NULL for a plain one */
    /* With a pathspec the matching files become one commit, and the agent's commits stay behind. */
    struct pathspec *pathspec;
    struct gate_approvals *approvals;
    bool dry_run;
    /* The commits are rewritten without the user's uncommitted work. The other two need it. */
    bool clean, squash;
    const char *onto; /* as a person named it, or NULL */
    /* If set, the workspace is taken at its instant, and only what it accepts. Where that is not
     * all, it is squashed, since the agent's commits hold the rest too. */
    const struct selection *selection;
};

struct branch_result {
    struct findings findings; /* if they block, nothing was done */
    struct oid tip;           /* zero if there is no commit at all */
    struct refs commits;      /* that the branch gains, oldest first, with their subjects */
    struct refs submodules;   /* that get a branch of the same name, with its tip */
    bool created;
};

int branch_merge(struct client *client, const struct branch_request *asked,
                 struct branch_result *out);
void branch_result_drop(struct branch_result *result);
