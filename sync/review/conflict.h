/* A conflict of a review's forecast, as text to look at. */
#pragma once

#include "sync/review/review.h"

/* Zero is empty. */
struct conflict {
    struct view *host, *marked;
    /* From the working tree to what `merge --markers` would make of it. */
    struct changeset set;
};

/* `delta` is one of the selection's, and is taken whole. */
int conflict_open(const struct review *review, const struct delta *delta, struct conflict *out);
void conflict_drop(struct conflict *conflict);
