/* The known values of a repository's working trees, for command lines. Safe from any thread. */
#pragma once

#include "overlay/volume/volume.h"
#include "sync/model/secret_context.h"

struct redactor;

struct redactor *redactor_new(const char *store);
void redactor_free(struct redactor *redactor);
/* Takes the values that a scan has found, and the report that says where. */
void redactor_learn(struct redactor *redactor, const char *worktree, const struct secret_key *key,
                    const struct strings *values, const struct scan_report *report);
/* `catalog` has the latest scans, for a working tree that this daemon has not scanned. If
 * the values have to be read again and that takes too long, all of the text is redacted. */
void redactor_apply(struct redactor *redactor, struct volume *catalog, const char *worktree,
                    struct buf *text);
