/* The git side of `wsfs update`. */
#pragma once

#include "sync/gitdir/update_branch.h"
#include "sync/model/findings.h"

/* Brings the .git of a mounted workspace, and those of its submodules, up to `host`, the scan that
 * its files have just been updated to. The host's objects and refs come in, apart from refs that
 * were moved in the workspace, and then each branch and index moves as planned. Call this inside
 * the update's step: it writes through the mount, and moves LINK_INHERITED. */
int gitdir_update(const struct gitdir_writer *writer, struct view *host,
                  const struct branch_moves *moves, struct findings *findings);

/* What the agent is doing in its .git, such as a rebase, is no reason to fail an update. With such
 * an error the branch and index stay, and a note says why. */
bool gitdir_is_agents_doing(int code);
void gitdir_note_stay(const char *prefix, int cause, struct findings *findings);
