/* The search for the write after which a check fails. It runs nothing: the caller asks which points
 * to check, and fills in their verdicts. */
#pragma once

#include "overlay/volume/history.h"

/* The search takes them in this order, since a check may fail on a step's half-done work. */
enum point_kind {
    POINT_QUIET,    /* every step that has begun to write is done */
    POINT_STEP_END, /* this step is done, but another is not */
    POINT_MIDWAY,   /* this step will write more, after another has */
};

enum point_verdict {
    CHECK_NONE,
    CHECK_PASSED,
    CHECK_FAILED,
    CHECK_SKIPPED,
};

/* A moment that the workspace really had: the end of an unbroken run of one step's writes. */
struct bisection_point {
    uint64_t moment;
    const struct history_step *step; /* NULL for the start */
    enum point_kind kind;
    enum point_verdict verdict;
};

/* In the order of time. The first is the start, and the last has all the writes. */
struct bisection {
    struct bisection_point *items;
    size_t count, room;
};

/* Borrows the history. It starts at the moment `since`, or with 0 before the first write. It has no
 * point at all if nothing was written after that. */
void bisection_make(const struct history *history, uint64_t since, struct bisection *out);
void bisection_drop(struct bisection *bisection);

/* Puts up to `most` points to check at once into `out`, and returns their count: 0 at the end. */
size_t bisection_next(const struct bisection *bisection, size_t most, struct bisection_point **out);

enum bisection_outcome {
    BISECTION_FOUND,
    BISECTION_PASSES, /* at the last point */
    BISECTION_FAILS_FROM_START,
    BISECTION_UNCLEAR, /* for points that were skipped */
};

struct bisection_result {
    enum bisection_outcome outcome;
    /* The first that failed, and the last before it that passed. Either may be NULL. */
    const struct bisection_point *failed, *passed;
    /* By number. If one was found, the steps that wrote while it did. If that is unclear, those
     * that wrote between the two points. */
    VEC(uint64_t) suspects;
};

/* Once there is no next point. */
void bisection_conclude(const struct bisection *bisection, struct bisection_result *out);
void bisection_result_drop(struct bisection_result *result);
