/* What the parts of `wsfs bisect` share. */
#pragma once

#include "cli/merge/editing.h"
#include "cli/merge/probes.h"
#include "sync/log/bisection.h"
#include "sync/log/steps.h"

/* What came of --undo. */
enum bisect_undo {
    UNDO_NOT_TRIED,
    UNDO_DONE,
    UNDO_CONFLICTS,
    UNDO_STILL_FAILS,
    UNDO_OVERTAKEN, /* the workspace changed while the check ran */
};

struct bisect {
    struct cli *cli;
    struct workspace workspace;
    struct checkout *checkout;
    struct prober prober;
    uint64_t jobs;

    struct step_log log;
    struct history steps;
    bool log_is_short; /* the search starts later than the fork, unasked */
    struct bisection points;
    /* Each check of the search, and where it ran. */
    VEC(struct probe) probes;
    VEC(const struct bisection_point *) probed;
    struct bisection_result result;

    enum bisect_undo undo;
    struct probe undo_probe;
    struct editing editing; /* its outcome has the conflicts, or what was written */
};

/* Takes back the step that was found, if the check passes without it. */
int bisect_undo(struct bisect *bisect);

/* NULL if no check ran at the point. */
const struct probe *bisect_probe_at(const struct bisect *bisect,
                                    const struct bisection_point *point);
/* A line on stderr about a check that has run. */
void bisect_tell_progress(const struct bisect *bisect, const struct bisection_point *point);
/* Returns the exit status. */
int bisect_report(const struct bisect *bisect);
