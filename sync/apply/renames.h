/* Carrying out a log's renames in the working tree, and taking them back. */
#pragma once

#include "sync/apply/apply_log.h"
#include "util/text.h"

enum {
    RENAMES_SYNC_EACH = 64, /* beyond this many, one syncfs is cheaper than an fsync for each */
};

/* The name under which a APPLY_PUT's file is staged. */
struct short_text apply_rename_name(const struct apply_log *log, const struct apply_rename *move);
/* Fails with -EAGAIN and the message for a file that someone else has changed. */
int apply_overtaken(const char *path);

/* All of them, durably. -EAGAIN if a file was not as the plan saw it. */
int apply_renames_make(const struct apply_log *log);
/* However far they got. A file that was edited since it was put in place stays; what it displaced
 * is then saved, and a phrase that says where is appended to `saved`. */
int apply_renames_take_back(const struct apply_log *log, struct buf *saved);
