/* A workspace's log: what each step touched, and the files before and after it. */
#pragma once

#include "client/mark.h"
#include "client/workspace.h"
#include "sync/diff/patch.h"

/* The kind of the step that takes back one of wsfs's own, which was interrupted. */
#define STEP_ROLLBACK "rollback"

struct step_log {
    struct history history; /* by number */
    struct snapshots snapshots;
    struct view *present; /* what the history leads up to */
};

/* Ends the workspace's open steps, and reads all that are kept. With NAME@POINT the log, and its
 * present, end there. */
int step_log_read(struct client *client, const char *spec, struct step_log *out);
void step_log_drop(struct step_log *log);
/* NULL if there is no such step, or it is no longer kept. */
const struct history_step *step_log_find(const struct step_log *log, uint64_t number);

/* Appends, sorted, the paths that the step wrote, with both names of a rename. Those in a .git
 * count only if `with_git`. A renamed directory stands for all that is under it. */
void step_paths(const struct history_step *step, bool with_git, struct strings *out);

/* One step alone: two views that differ by the step's writes and no others, though other steps ran
 * at the same time. Where two such steps took turns on one file, the other's writes in between are
 * included. If none did, they are the moments before its first write and after its last. */
struct step_views {
    struct view *before, *after;
};

void step_views_drop(struct step_views *views);

/* Walks back through a log. Ask for later steps first, and the journal is undone only once. */
struct step_walk;
/* Borrows the log. */
struct step_walk *step_walk_new(const struct step_log *log);
void step_walk_free(struct step_walk *walk);
DEFINE_DROP(step_walk, step_walk_free)
int step_walk_views(struct step_walk *walk, const struct history_step *step,
                    struct step_views *out);

/* Makes one step of several, with the first one's number. It borrows their texts: free only
 * ops.items. */
struct history_step step_join(const struct history_step *const *steps, size_t count);
/* Has the walk take the step's writes for those of the step numbered `into`. */
void step_walk_join(struct step_walk *walk, const struct history_step *step, uint64_t into);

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

/* Whether the step wrote something that the pathspec matches. NULL matches every step but
 * the beginning of a turn. */
bool step_matches(const struct history_step *step, struct pathspec *pathspec);
/* What `wsfs log --json` prints: an array, oldest first, of objects with step, kind, command, pid,
 * time, end, paths, temporary, git, refused, requests, snapshots, title, commands and turn.
 * `pathspec` may be NULL. */
int step_log_json(const struct step_log *log, struct checkout *checkout, struct pathspec *pathspec,
                  json_t **out);
