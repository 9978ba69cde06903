/* Requests from a sandbox to the run that it belongs to, at SANDBOX_SOCKET. None names a workspace.
 * A connection carries one request and its reply, each to the end of its stream, as in util/wire.h:
 *   request   its kind, and that kind's fields
 *   reply     0 and that kind's fields; or an errno and its message */
#pragma once

#include "util/wire.h"

/* Where Claude Code keeps its own, from the top of the workspace. */
#define WORKTREES_FOLDER ".claude/worktrees"

enum {
    OUTSIDE_MESSAGE_MAX = 1 << 20,
};

enum outside_kind {
    /* Takes a hook's action and its input. Gives the worktree's name, its path, and a directory of
     * the repository to which it belongs. */
    OUTSIDE_HOOK = 1,
    /* Takes whether JSON is wanted. Gives the open comments, as the text to print. */
    OUTSIDE_COMMENTS,
    /* Takes a comment's id and a text. */
    OUTSIDE_REPLY,
    /* Each takes bytes: a mark's text, which the ends leave empty; or a hook's input. */
    OUTSIDE_MARK,
    OUTSIDE_END_MARK,
    OUTSIDE_TURN,
    OUTSIDE_END_TURN,
    OUTSIDE_MARK_HOOK,
};

/* *fields points into `reply`. */
int outside_ask(const struct buf *request, struct buf *reply, struct wire *fields);
