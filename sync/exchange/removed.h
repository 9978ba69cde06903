/* A workspace's own ignore rules can hide real work. So one that had files which only those ignore
 * is kept after its removal, until gc finds it older than wsfs.keep. */
#pragma once

#include "client/view.h"

/* Call before the removal, with the view that was judged. */
int removed_keep(struct view *view, const char *name);

/* The latest one of this name, as a tree to fork; NULL if none is kept. */
int removed_open(struct client *client, const char *name, struct view **out);
