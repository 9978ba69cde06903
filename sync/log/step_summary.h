/* What a step's operations come to, path by path, without reading any file. */
#pragma once

#include "sync/log/steps.h"

enum step_effect {
    STEP_CREATED,
    STEP_WRITTEN, /* in place, or by renaming a new file over it */
    STEP_TOUCHED, /* its mode, size or times were set */
    STEP_DELETED,
    STEP_RENAMED,   /* it has what was at `from` */
    STEP_MOVED,     /* it is the `from` of another */
    STEP_TEMPORARY, /* made and removed again */
};

/* The strings belong to the step. */
struct step_summary_path {
    const char *path, *from;
    enum step_effect outcome;
    bool directory; /* known only of one that the step made or removed */
};

struct step_summary {
    struct step_summary_path *items; /* by path; none in a .git */
    size_t count, room;
    bool git;         /* it wrote in a .git */
    bool git_changed; /* more than to take a lock */
};

/* `pathspec` may be NULL. */
void step_summary_make(const struct history_step *step, struct pathspec *pathspec,
                       struct step_summary *out);
void step_summary_drop(struct step_summary *summary);
/* False for a temporary file, and for a directory that was only made or removed. */
bool step_summary_changes_file(const struct step_summary_path *item);

/* Appends the labels of the snapshots that were taken with this step as the last to have written.
 * With NULL, those from before every step. */
void step_summary_snapshots(const struct step_log *log, const struct history_step *step,
                            struct strings *out);

/* What `wsfs log --json` prints of a step: an object with step, kind, command, pid, time, end,
 * paths, temporary, git, refused, requests, snapshots, title, commands and turn. The printer takes
 * `redacted`. */
int step_summary_json(const struct step_log *log, const struct history_step *step,
                      struct checkout *checkout, struct printer *printer, json_t **out);
