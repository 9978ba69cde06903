/* The footings of the next stored base. Each of these changes those of `base`. */
#pragma once

#include "sync/base/base.h"

/* `accepted` is base->view with what a merge takes. */
int base_settle_merge(struct base *base, struct view *accepted);

/* `next` is to be the base of a workspace that has been updated to the scan `host`, and is now
 * `updated`. `branch` is what it follows if the scan was of none, or NULL to go on as before. */
int base_settle_update(struct base *base, struct view *host, struct view *updated,
                       const char *branch, struct view *next);

/* For a base that came from another machine, where it had followed the history of `work` already.
 */
int base_settle_pull(struct repo_pair *pair, const struct oid *work, struct view *files,
                     struct view *next);
