/* One file of a review: its hunks, and the keys of `git add -p`. */
#pragma once

#include "sync/log/steps.h"
#include "sync/review/rejections.h"

/* What is the same for every file. */
struct review {
    struct selection *selection;
    const struct step_log *log;
    const struct findings *findings; /* of merging everything */
    struct printer *printer;
    struct rejections *rejections;
    struct gate_approvals *approvals; /* gains each held file that the person takes */
    bool ask_again;                   /* about what was rejected before */
    bool quit;
    size_t rejected, undecided; /* hunks, in this review */
};

/* Asks about each hunk, and accepts into the selection what was taken. */
int picker_run(struct review *review, const struct delta *delta);
