/* Applying a plan to a workspace: through its mount, so that caches, watchers and the journal see
 * an ordinary writer. A failure is rolled back. A kill is not, but undo takes the step back. */
#pragma once

#include "client/workspace.h"
#include "sync/git/checkout.h"
#include "util/signal_block.h"

struct mount_change {
    const struct workspace *workspace; /* mounted */
    struct view *before, *after;       /* .git counts too */
    /* Where the new files came from, or NULL: those that were one file there become one again. */
    struct view *source;
    /* With it, ignored files keep the times that they have in `source`. They are mostly built from
     * other files, and would seem up to date if they were dated now. */
    struct checkout *checkout;
};

/* A step of wsfs's own in a workspace. Ctrl-C waits until it is dropped. */
struct apply_step {
    struct signal_block signals;
    struct view *live; /* for the notes and links that go with the files */
};

/* Begins a step of this kind, and writes the change; workspace_end_step ends it. -EAGAIN, with
 * nothing written, if a file is no longer as in `before`. */
int apply_to_mount(const struct mount_change *change, const char *kind, const char *command,
                   struct apply_step *out);
void apply_step_drop(struct apply_step *step);
