/* An agent's word on what it is about to do. A mark labels steps, and hides no write. */
#pragma once

#include "client/view.h"

enum mark_kind {
    MARK_BEGIN, /* what follows is one step */
    MARK_END,
    MARK_TURN, /* the steps that follow answer one prompt */
    MARK_END_TURN,
    MARK_KINDS,
};

/* Texts may be NULL. */
struct step_mark {
    enum mark_kind kind;
    const char *text;
    /* With an id a mark lasts until the end of that id, beside others. These two then tell whose a
     * write is: the shell command that the call runs, and the file that it edits. */
    const char *id, *command, *path;
    bool from_hook; /* the agent is the nearest ancestor that is no shell */
    bool rests;     /* the agent has given its answer; only the run's state heeds this */
};

/* `caller` is the process that gives the mark, and `sandbox` the first process of its sandbox or 0.
 * The daemon redacts the text. -EAGAIN for a flood of turns. */
int workspace_mark(struct client *client, const char *name, pid_t caller, pid_t sandbox,
                   const struct step_mark *mark);

/* Remarks in a step (EVENT_REMARK), each followed by its text. */
#define REMARK_TURN "turn "     /* the number of its turn */
#define REMARK_RAN "ran "       /* in a marked step: the command line that made the next write */
#define REMARK_INSIDE "inside " /* the command inside the wrapper that is its command line */

/* The kind of a step that only begins a turn. Its command is the prompt. */
#define STEP_TURN "turn"
/* The kind of a step that came from another machine. It holds the result of any number of commands,
 * and belongs to the turn that its process has begun. */
#define STEP_FAR "far"

/* A note of the latest turn: the workspace's id, the turn's number, and its prompt. */
#define NOTE_TURN "turn"
/* Appends that prompt, if workspace `id` has had a turn. */
int workspace_prompt(struct view *view, uint64_t id, struct buf *out);
