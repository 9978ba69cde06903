/* What the files behind branch.h share. */
#pragma once

#include "sync/exchange/branch.h"
#include "sync/exchange/export.h"

/* The branch in one checkout. */
struct branch_part {
    struct ground *ground;
    struct repo_pair *pair; /* the ground's */
    bool wanted;
    bool wants_signatures;
    bool replaces;     /* what an earlier run put there goes */
    struct oid old;    /* where it is now; zero if it is new */
    struct oid others; /* its latest commit that no run has put there; or zero */
    struct oid work;   /* the commit with the workspace's files */
    struct oid tip;    /* that, or its merge with `old` */
    struct buf pack;
    struct refs lfs;
};

struct branch_job {
    const struct branch_request *request;
    struct branch_result *result;
    struct export export;
    char *ref;
    struct oid onto;
    struct branch_part *parts; /* one for each checkout */
    size_t count;
};

/* branch_work.c */
/* Sets part->work. It stays zero after a conflict. */
int branch_make_work(struct branch_job *job, struct branch_part *part);
/* Notes, for the next run, what this one has put on the branch. */
int branch_remember(struct branch_job *job, struct branch_part *part);
/* Whether `child` is a submodule that lies directly in this checkout, and has changed. */
bool branch_is_moved_child(const struct branch_job *job, const struct branch_part *part,
                           const struct branch_part *child);
void branch_add_conflicts(struct branch_job *job, struct branch_part *part,
                          const struct strings *paths, const char *reason);
/* For the commit of what was uncommitted. The caller owns it. */
char *branch_message(const struct branch_request *request);

/* branch_rewrite.c */
/* Makes new commits that lead from *onto, which it chooses, to the workspace's files, which are
 * `tree`. *tip stays zero after a conflict. */
int branch_rewrite(struct branch_job *branch, struct branch_part *part, const struct oid *tree,
                   struct oid *onto, struct oid *tip);
