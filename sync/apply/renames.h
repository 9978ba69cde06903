/* Carrying out an intent's moves in the working tree, and taking them back. */
#pragma once

#include "sync/apply/apply_log.h"
#include "util/text.h"

enum {
    MOVES_SYNC_EACH = 64, /* beyond this many, one syncfs is cheaper than an fsync for each */
};

/* The name under which a MOVE_PUT's file is staged. */
struct short_text move_name(const struct intent *intent, const struct move *move);
/* Fails with -EAGAIN and the message for a file that someone else has changed. */
int move_overtaken(const char *path);

/* All of them, durably. -EAGAIN if a file was not as the plan saw it. */
int moves_make(const struct intent *intent);
/* However far they got. A file that was edited since it was put in place stays; what it displaced
 * is then saved, and a phrase that says where is appended to `saved`. */
int moves_take_back(const struct intent *intent, struct buf *saved);
