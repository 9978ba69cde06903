/* Goes through a workspace's steps, newest first, with a few in memory at a time. */
#pragma once

#include "sync/log/steps.h"

/* Set `view`, which is borrowed, and leave the rest zero. */
struct step_reader {
    struct view *view;
    bool is_narrowed;
    struct numbers candidates; /* those still to come, if it is narrowed */
    struct history page;
    size_t left;    /* in the page */
    uint64_t size;  /* of the last page that was asked for */
    uint64_t below; /* the lowest number that has been read, or 0 */
};

/* Before the first step: only those that fit a clue in the rows after a moment will come. Each
 * further call admits more. */
int step_reader_narrow(struct step_reader *reader, enum history_clue clue, const char *const *texts,
                       uint64_t after);
/* The same for the steps that a pathspec, which may be NULL, could match. */
int step_reader_narrow_to(struct step_reader *reader, const struct pathspec *pathspec);
/* *out is NULL at the end, and else good until the next call. */
int step_reader_next(struct step_reader *reader, const struct history_step **out);
/* Moves the step that came last to the end of a list. */
void step_reader_keep(struct step_reader *reader, struct history *list);
void step_reader_drop(struct step_reader *reader);

/* Runs the statement for each step, and returns from the calling function on an error. */
#define STEP_EACH(step, reader) \
    for (const struct history_step *(step); ({ \
             TRY(step_reader_next(reader, &(step))); \
             (step); \
         });)
