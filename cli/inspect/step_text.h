/* One step of a log, for a person. */
#pragma once

#include "sync/log/turns.h"

enum {
    FOLD_ABOVE = 10, /* paths of one step in one ignored directory */
};

struct step_text {
    const struct step_log *log;
    struct checkout *checkout;
    struct pathspec *pathspec; /* or NULL */
    bool all; /* temporary paths, those in ignored directories, and real command lines */
};

/* Its number, time and command, and then a line for each path, refusal and request. */
int step_text_print(const struct step_text *how, const struct history_step *step,
                    struct printer *printer);
/* Only the lines of its paths. */
int step_text_paths(const struct step_text *how, const struct history_step *step,
                    struct printer *printer);
/* A turn's number, time and prompt; and a line with the numbers of its steps. */
int step_text_turn(const struct step_text *how, const struct turn *turn, struct printer *printer);
int step_text_turn_steps(const struct turn *turn, struct printer *printer);
/* A line for each snapshot that follows the step, or with NULL precedes them all. */
void step_text_snapshots(const struct step_log *log, const struct history_step *step,
                         struct printer *printer);
/* One element of remote_steps_read's array. */
int step_text_elsewhere(const struct step_text *how, const json_t *step, struct printer *printer);
