/* What a person has reviewed of a workspace. It is kept as the base of that time with the reviewed
 * work in it, and is carried over to any later base. So what an update brings, or a merge takes, is
 * on both sides of a comparison with the workspace, and only the agent's doing differs. */
#pragma once

#include "client/workspace.h"
#include "sync/base/base.h"
#include "sync/diff/changeset.h"

/* The base with the reviewed work; *out is NULL if there was no review. Where the two collide, the
 * base wins, so that the agent's resolution shows as new. */
int since_open(const struct workspace *workspace, const struct base *base, struct view **out);
/* Notes the base's workspace as reviewed, durably, but for paths that do not match or are in
 * `except`. Either may be NULL. */
int since_mark(const struct workspace *workspace, const struct base *base,
               struct pathspec *pathspec, const struct map *except);
/* Call before an update. Otherwise work that was merged and has since been taken out of the
 * working tree would seem to have been taken out by the agent. */
int since_catch_up(struct client *client, struct checkout *checkout,
                   const struct workspace *workspace);
