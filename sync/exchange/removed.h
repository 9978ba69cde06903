/* A workspace's own ignore rules can hide real work. So one that had files which only those ignore
 * is kept after its removal, until gc finds it older than wsfs.keep. */
#pragma once

#include "client/view.h"
#include "sync/git/checkout.h"

/* Appends, redacted, where it has changed files that are ignored now, and that the rules which it
 * was forked with would not ignore. The host may have merged the new rules since. */
int removed_find_hidden(struct checkout *checkout, struct view *view, struct strings *out);

/* Call before the removal, with the view that was judged. */
int removed_keep(struct view *view, const char *name);

/* The latest one of this name, as a tree to fork; NULL if none is kept. */
int removed_open(struct client *client, const char *name, struct view **out);
