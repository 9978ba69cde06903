/* Choosing what to merge with a patch. */
#pragma once

#include "sync/merge/selection.h"

/* Accepts what a trimmed `wsfs diff` says. -EINVAL if it is malformed, and -ESTALE if it has what
 * the workspace does not. `name` is for messages. The selection must have been opened without
 * renames.
 */
int selection_accept_patch(struct selection *selection, const struct buf *patch, const char *name);
