/* The steps that a workspace took on other machines: a JSON array of objects with nanoseconds
 * (since the epoch), command and paths, oldest first. It is a record only, and as little trusted as
 * the rest of what is pulled. */
#pragma once

#include "sync/log/steps.h"

#define NOTE_REMOTE_STEPS "elsewhere"

enum {
    REMOTE_STEPS_MAX = 16 << 20, /* bytes of text; the oldest steps give way */
};

/* Appends the text for a push: those steps and the workspace's own, without ignored paths. */
int remote_steps_export(struct client *client, const char *name, struct checkout *checkout,
                        struct buf *out);
/* Appends pulled text as NOTE_REMOTE_STEPS holds it. -EBADMSG if it has another shape. */
int remote_steps_import(const struct buf *text, struct buf *out);
/* The latest `most` that the log does not have itself. They also have a time, a null step and the
 * kind "elsewhere". `pathspec` may be NULL. */
int remote_steps_read(const struct step_log *log, struct pathspec *pathspec, uint64_t most,
                      json_t **out);
