/* One checkout of a workspace, and the commits that it shares with the host. */
#pragma once

#include "sync/base/moves.h"
#include "sync/git/checkout.h"

/* It holds pointers to itself. */
struct ground {
    struct checkout *checkout;
    const struct scan_layout *layout; /* the inherited scan's */
    struct repo_pair pair;            /* opened only when history has to be read */
    struct footing *footing;
    struct moves moves; /* read only when they can matter */

    /* The checkout's HEAD counts unless `hostless`. With `backward`, nothing does but the anchor.
     */
    bool hostless, backward;
    bool forgets_discarded, trusts_reflog; /* as in struct base_request */
    struct oid
        pinned; /* of a submodule: counts as a head, since its parent records the move from it */
    bool host_given; /* `host` is a scan's, and not to be asked for */
    struct oid host;

    struct oids anchor;   /* the best common ancestors of the workspace and the host */
    struct oids floor;    /* the same without the checkout's HEAD */
    struct oids doubted;  /* the anchor if each unsure move took the files along */
    struct oids heads;    /* the commits whose changes the workspace's files have */
    struct oids replaced; /* those that HEAD's commit has amended away */
    /* The part of a loan that the anchor has, and what the host still has of that. */
    struct oids lent, repaid;
};

/* Needs the fields down to `host`. With `wary` it reads the moves in any case. -EBADMSG, with the
 * cause, if the .git is damaged or shares no history with the host. */
int ground_find(struct ground *ground, bool wary);
void ground_drop(struct ground *ground);

/* Opens the pair, and finds `host`. */
int ground_open(struct ground *ground);

/* The branch that the workspace follows: "refs/heads/...", or "". */
const char *ground_followed(const struct ground *ground);
/* Appends the branch that the checkout is on, or nothing. */
int ground_host_branch(struct ground *ground, struct buf *out);

/* Adds the commits that the workspace was given, now or earlier, as its start. */
void ground_starts(const struct ground *ground, struct oids *out);

/* Replaces *out with the best ancestors that `heads` share with those starts and with `more`. A
 * former start counts only until they have the present one, since the update that brought that took
 * the former's changes out of the files. `with_former`, if given, gets them all. */
int ground_shared(struct ground *ground, const struct oids *heads, const struct oids *more,
                  struct oids *out, struct oids *with_former);

/* Adds the parents, besides HEAD, of a commit of the workspace's files: a merge under way, and each
 * commit of the repository's whose changes the files have although HEAD has left it. Without those
 * the commit would not merge into what the workspace follows. */
int ground_parents(struct ground *ground, struct oids *out);

/* The commit in which `merge --branch` last carried the work away, or zero. */
int ground_delivered(const struct ground *ground, struct oid *out);
