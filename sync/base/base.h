/* What a workspace is compared with. The stored base stands on some commits. Where the workspace
 * now shares other commits with the host, the base moves by the same difference. docs/merging.md
 * has the picture. diff, list, review, merge, update, rm and push all ask here. */
#pragma once

#include "sync/base/ground.h"
#include "sync/base/parked.h"
#include "sync/model/findings.h"
#include "sync/model/scan_notes.h"

enum base_reach {
    BASE_CHECKOUT, /* the checkout's HEAD counts, whatever it is on */
    BASE_FOLLOWED, /* only on the branch that the workspace follows */
    BASE_BACKWARD, /* not at all, and the base only moves back: for another workspace's */
};

struct base_request {
    struct checkout *checkout;
    struct view *work;   /* from view_open or view_peek, and unchanged */
    struct view *stored; /* NULL for the workspace's own */
    struct view *host;   /* a scan whose commits stand for the checkout's HEAD, or NULL */
    enum base_reach reach;
    /* What git has stashed or discarded of the base's uncommitted work leaves the base, so that an
     * update brings it again. A merge holds such a loss instead. */
    bool forgets_discarded;
    bool
        trusts_reflog; /* for speed: ordinary commits are not read, so damage to them goes unseen */
    bool every_checkout; /* gets a ground, also one whose .git is as it was given */
};

/* It holds pointers to itself. */
struct base {
    struct view *view; /* the answer */
    struct view *stored;
    /* The workspace, but with the changes of HEAD's history that its files never followed. A commit
     * of these takes nothing out that the agent did not. */
    struct view *files;
    struct view *work; /* borrowed, as is the checkout */
    struct checkout *checkout;
    struct inherited_scan inherited;
    struct footings footings;
    struct parked parked;
    VEC(struct ground *) grounds; /* of the checkouts whose .git may have moved, and can be read */

    /* A change at such a path may not be the agent's. From the path to the reason. */
    struct map doubts;
    struct strings old_doubts; /* owns the reasons that were stored */
    /* The same for whole checkouts, by prefix: why their history cannot be followed. */
    struct findings faults;
};

int base_open(const struct base_request *request, struct base *out);
void base_drop(struct base *base);

/* NULL if the checkout has a fault, or is a submodule whose .git is as it was given. */
struct ground *base_ground(const struct base *base, const char *prefix);

/* Why a change at this path should be held, or NULL. */
const char *base_doubt(const struct base *base, const char *path);
/* Adds a fault for an index that is damaged, which base_open does not read. */
int base_check_indexes(struct base *base);
/* Fails if that checkout has a fault. */
int base_require_sound(const struct base *base, const char *prefix);
