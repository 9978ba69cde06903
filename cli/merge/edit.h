/* Editing a hunk by hand, in git's editor. */
#pragma once

#include "sync/review/pieces.h"

/* Lets the person edit the hunk, whose lines stand for the old ones from `old_first` on. On 1, the
 * lines that they want instead are appended to `out`. On 0 they gave up. -EBADMSG if what they left
 * does not fit the old lines. */
int edit_hunk(const struct repo *repo, const struct pieces *file, const struct hunk *hunk,
              size_t old_first, struct buf *out);
