/* The git side of `wsfs update`. */
#pragma once

#include "sync/git/repo.h"
#include "sync/model/links.h"

/* Brings the .git of a mounted workspace, and those of its submodules, up to `host`, the scan that
 * its files have just been updated to. The host's objects and refs come in, apart from refs that
 * were moved in the workspace. The current branch moves to the host's commit, by a merge commit if
 * it has commits of its own, and the index follows with what was staged kept. Where that cannot be
 * done (a conflict between commits, a rebase under way) branch and index stay, and a sentence is
 * appended to `notes`.
 *
 * `before` is the workspace as it was before the update. Call this inside the update's step: it
 * writes through the mount, and moves LINK_INHERITED. */
int gitdir_update(const struct repo *repo, const struct workspace *workspace, struct view *before,
                  struct view *host, struct strings *notes);
