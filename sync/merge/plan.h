/* The one operation behind merge, update, undo and restore: what changed from `base` to `theirs`,
 * done to `ours`. It reads three views and makes a fourth, and never looks inside a .git. */
#pragma once

#include "client/view_ops.h"
#include "sync/diff/content.h"
#include "sync/git/pathspec.h"
#include "sync/model/findings.h"
#include "util/map.h"

enum {
    /* Empty directories, FIFOs, sockets and every permission bit count. Without it the plan sees
     * what git sees, and a directory goes with its last file. */
    PLAN_EXACT = 1 << 0,
    /* Leave both sides of each conflict in the result: between markers, or theirs as PATH~LABEL. */
    PLAN_MARKERS = 1 << 1,
    /* An ignored file that ours changed stays as it is, and is no conflict. */
    PLAN_KEEP_IGNORED = 1 << 2,
    /* A file that one side added to a directory goes along if the other renamed that. */
    PLAN_FOLLOW_DIRS = 1 << 3,
    /* Where lines conflict ours stay, and the rest of that file is merged. */
    PLAN_OURS_WINS = 1 << 4,

    PLAN_UPDATE = PLAN_EXACT | PLAN_KEEP_IGNORED | PLAN_FOLLOW_DIRS,
};

struct plan {
    struct checkout *checkout;
    struct view *views[SIDES];
    const char *labels[SIDES]; /* to name the sides by: "the repository" */
    struct pathspec *pathspec; /* both NULL for every change */
    const struct map *only;    /* exact paths */
    unsigned flags;
    struct view *host; /* the side that is a scan, if any: of its files only tracked ones follow a
                          directory */
    struct findings *findings; /* gets the conflicts, and files whose contents are gone */
    struct strings *kept;      /* if not NULL, gets the paths that PLAN_KEEP_IGNORED kept */
};

/* Without PLAN_MARKERS a result that has conflicts is incomplete, and must not be applied. */
int plan_make(const struct plan *plan, struct view **result);
