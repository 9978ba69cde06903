/* Reading a file of the host into the tree. Safe from any thread. */
#pragma once

#include "sync/scan/scan.h"

/* Copies the item, and its log if it has one, as of one moment. Known values in an untracked file
 * become placeholders. A file that has gone leaves the tree. Sets item->attr. */
int copy_item(struct scan *scan, struct scan_item *item);
/* 1 if the file, in the state that the walk saw, is its index entry's blob. */
int copy_is_blob(const struct scan *scan, const struct scan_item *item);
