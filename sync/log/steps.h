/* A workspace's log: what each step touched, and the files before and after it. */
#pragma once

#include "client/mark.h"
#include "client/workspace.h"
#include "sync/diff/patch.h"

/* The kind of the step that takes back one of wsfs's own, which was interrupted. */
#define STEP_ROLLBACK "rollback"

struct step_log {
    struct snapshots snapshots;
    struct view *present; /* what the history leads up to */
};

/* Ends the workspace's open steps. With NAME@POINT the log, and its present, end there. */
int step_log_open(struct client *client, const char *spec, struct step_log *out);
void step_log_drop(struct step_log *log);
/* Appends the step. -ENOENT if there is none, or it is no longer kept. */
int step_read(struct view *view, uint64_t number, struct history *out);

/* Appends, sorted, the paths that the step wrote, with both names of a rename. Those in a .git
 * count only if `with_git`. A renamed directory stands for all that is under it. */
void step_paths(const struct history_step *step, bool with_git, struct strings *out);

/* Makes one step of several, with the first one's number. It borrows their texts: free only
 * ops.items. */
struct history_step step_join(const struct history_step *steps, size_t count);

/* The text of a remark of this kind (client/mark.h), or NULL for any other operation. */
const char *step_op_remark(const struct history_op *op, const char *kind);
/* What to call it: a mark's text, the command inside a wrapper, or else its command line. */
const char *step_title(const struct history_step *step);
/* 0 if it belongs to none. */
uint64_t step_turn(const struct history_step *step);
/* Appends the real command lines behind it, each once. */
void step_commands(const struct history_step *step, struct strings *out);
/* For a walk through a step's operations, which starts with its command: the real command line
 * from this operation on. A mark's text is never one. */
const char *step_op_command(const struct history_op *op, const char *so_far);
bool step_command_is_git(const char *command);

/* Whether the operation is a note, a remark, a refusal or a request. */
bool step_op_is_event(const struct history_op *op);
/* Whether it changed a file that has a name. */
bool step_op_writes(const struct history_op *op);
/* Whether the operation changed what is at its `from` path too. */
bool step_op_moves(const struct history_op *op);

/* Where `path` is once `from` has become `to`; NULL if it is not within `from`. The caller owns it.
 */
char *step_moved_path(const char *path, const char *from, const char *to);

/* Whether the step wrote something that the pathspec matches. NULL matches every step but
 * the beginning of a turn. */
bool step_matches(const struct history_step *step, struct pathspec *pathspec);
