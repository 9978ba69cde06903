/* The user's uncommitted work, which a workspace is given with its files and may commit. An update
 * brings other such work, so the base keeps a link to each earlier scan that a commit has some of.
 */
#pragma once

#include "sync/base/base.h"

/* Appends the edits that take a scan's commit to its files, at these paths of the pair's checkout.
 * Tracked secrets and ignored files are passed over. */
int given_edits(struct ground *ground, struct view *scan, const struct strings *paths,
                struct oid *commit, struct tree_edits *out);

/* Appends, sorted, the paths that the commits of the workspace's branch have changed. */
int given_committed_paths(struct ground *ground, struct strings *out);

/* Gives the base that follows an update the links of this one, and one to the scan that is left. */
int given_keep(struct base *base, struct view *next);
#define LINK_GIVEN "given/"
