/* The links that sync/ gives a workspace, beside the two of client/workspace.h. The names are
 * stored. Whatever takes an update, a pull or a merge back must move its link back too. */
#pragma once

#include "client/workspace.h"

/* The scan of the host that it last took its files from; absent until the first update. Unlike
 * LINK_BASE no merge moves it. */
#define LINK_INHERITED "inherited"
/* The workspace as it was last pushed or pulled, and as it last left in commits. */
#define LINK_SYNCED "synced"
#define LINK_EXPORTED "delivered"
#define NOTE_EXPORTED "delivered/commit" /* in the tree that the link leads to */
