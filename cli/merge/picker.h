/* The questions of a review: each file's hunks, and the keys of `git add -p`. */
#pragma once

#include "sync/review/review.h"

struct picked {
    bool left;                  /* the person wants nothing merged yet */
    size_t rejected, undecided; /* hunks, in this review */
};

/* Asks until the person has come to an end; -ENODATA if the input does so first. */
int picker_run(struct review *review, struct printer *printer, struct picked *out);
