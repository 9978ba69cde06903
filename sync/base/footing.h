/* Where in history a stored base stands. It is a note in the base, so it goes wherever that does:
 * into forks, and back with an undo or a revert. A base that has none stands on the commit of the
 * scan that the workspace inherited. */
#pragma once

#include "client/view.h"
#include "sync/git/oid.h"

#define NOTE_FOOTINGS "base/footings"
/* Beside it, the paths that were in doubt when the base was stored, each with its reason. */
#define NOTE_DOUBTS "base/doubts"

/* Of one checkout. */
struct footing {
    char *prefix;
    char *branch; /* that the workspace follows, where the scan was of no branch; else "" */

    /* The workspace when the base was stored. */
    struct oid head;
    uint64_t moment;
    uint64_t log_size; /* of HEAD's reflog */

    struct oids anchor; /* the base is their merge, with what nobody had committed */
    struct oids taken;  /* the workspace's commits that merges took whole */
    struct oids former; /* the host's that it has since dropped, and the workspace's branch has */

    /* The base has the commits from `floor` to `loan` only because the checkout's HEAD had them. */
    struct oids loan, floor;
    bool away; /* an update from another branch made the loan */
};

struct footings {
    struct footing *items;
    size_t count, room;
};

int footings_load(struct view *base, struct footings *out);
int footings_store(struct view *base, const struct footings *footings);
void footings_drop(struct footings *list);

/* NULL if that checkout has none. */
struct footing *footings_find(const struct footings *footings, const char *prefix);
/* Adds one that stands on this commit. It is good until the next. */
struct footing *footings_add(struct footings *footings, const char *prefix,
                             const struct oid *start);

/* Gives `base` the two notes of `source`, or with NULL neither. */
int footings_copy(struct view *base, struct view *source);
