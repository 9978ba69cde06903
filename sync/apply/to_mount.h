/* Applying a plan to a workspace: through its mount, so that caches, watchers and the journal see
 * an ordinary writer. sync/apply/whole_step.h makes that all or nothing. */
#pragma once

#include "client/view.h"
#include "client/workspace.h"
#include "sync/git/checkout.h"

struct mount_change {
    const struct workspace *workspace; /* mounted */
    struct view *before, *after;       /* .git counts too */
    /* Where the new files came from, or NULL: those that were one file there become one again. */
    struct view *source;
    /* With it, ignored files keep the times that they have in `source`. They are mostly built from
     * other files, and would seem up to date if they were dated now. */
    struct checkout *checkout;
    /* No contents are copied, so it needs no room, and every file keeps its times. A borrowed file
     * is always written so. */
    bool by_reference;
};

/* Call it inside a step. -EAGAIN, with nothing written, if a file is no longer as in `before`. */
int apply_to_mount(const struct mount_change *change, struct view *live);
