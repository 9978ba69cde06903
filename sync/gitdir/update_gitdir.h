/* The git side of `wsfs update`. */
#pragma once

#include "client/workspace.h"
#include "sync/git/repo.h"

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

/* The scan of the host that a workspace last took its files from; absent until the first update.
 * Unlike LINK_BASE no merge moves it. Whatever takes an update back must move it back too. */
#define LINK_INHERITED "inherited"
/* The workspace as it was last pushed or pulled. Whatever takes a pull back must move it back too.
 */
#define LINK_SYNCED "synced"
