/* What a person should know of the histories before work crosses between them. */
#pragma once

#include "sync/base/base.h"

/* Adds a note, and returns 1, if the checkout is not on the branch that the workspace follows. If
 * it then shares no history with the workspace either, that is an error. */
int base_note_branch(struct base *base, struct findings *findings);

/* Adds a note for the commits of other branches that the workspace has taken in. */
int base_note_foreign(struct base *base, struct findings *findings);

/* Adds a note for each file that the workspace's commits delete, though it is still there. */
int base_note_untracked(struct base *base, struct findings *findings);

/* -EINVAL if the commit, which people know as `name`, shares no history with the workspace. */
int base_check_related(struct ground *ground, const struct oid *commit, const char *name);
