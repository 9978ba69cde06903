/* Where history alone misleads. A base holds more than commits: the user's uncommitted work, and
 * what merges took before the agent committed it. Once that is committed or stashed, it can leave
 * the workspace without an edit. And HEAD can arrive at a commit that the files never followed. */
#pragma once

#include "sync/base/shift.h"

/* Corrects shift->base, which has been moved from `stored` to the ground's anchor, and
 * `files`, which is as in struct base. */
int strays_settle(struct shift *shift, struct view *stored, struct view *files);
