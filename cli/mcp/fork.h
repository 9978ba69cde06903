/* Forking on a harness's behalf. */
#pragma once

#include "client/workspace.h"

/* Of the repository if `parent` is NULL, and else of `spec`, which names it or a moment of it. The
 * fork may write no more than its parent. */
int harness_fork(struct client *client, const char *name, const struct workspace *parent,
                 const char *spec, struct workspace *out);
