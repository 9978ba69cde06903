/* Changing a workspace from within wsfs. Each of these is one new step, so it can be undone. */
#pragma once

#include "client/workspace.h"
#include "sync/merge/outcome.h"

struct ws_edit {
    struct client *client;
    struct checkout *checkout;
    const struct workspace *workspace; /* mounted */
    struct merge_options options;
};

/* `spec` is NAME@POINT. With a pathspec .git stays as it is. */
int ws_edit_restore(const struct ws_edit *edit, const char *spec, struct pathspec *pathspec,
                    struct outcome *out);

struct undo_request {
    struct numbers steps; /* with none and no turn, the last that changed a file */
    bool by_turn;
    uint64_t turn;             /* 0 for the last that changed a file */
    struct pathspec *pathspec; /* or NULL. With one, .git stays as it is. */
};

/* Leaves in the request which turn and steps it took, sorted. */
int ws_edit_undo(const struct ws_edit *edit, struct undo_request *request, struct outcome *out);
/* The same, but it writes nothing, and gives the workspace as it is and as it would be. */
int ws_edit_plan_undo(const struct ws_edit *edit, struct undo_request *request, struct outcome *out,
                      struct view **present, struct view **result);
/* With `rev` it follows that commit, and not the checkout. *updated is the workspace as the update
 * left it; NULL if nothing was written, or another program wrote there meanwhile. */
int ws_edit_update(const struct ws_edit *edit, const char *rev, struct outcome *out,
                   struct view **updated);
