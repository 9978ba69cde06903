/* What `wsfs try` keeps of each attempt, in STORE/private/ID/try: it goes with the workspace, and
 * is no part of its diff. None of this needs the daemon. */
#pragma once

#include "cli/agents/ranking.h"

#define ATTEMPT_OUTPUT "output"
#define ATTEMPT_CHECK_OUTPUT "check"

/* Opens one of those two for appending. The caller owns *path. */
int attempt_open_output(const char *store, uint64_t id, const char *name, char **path);
/* Appends its last `most` bytes; nothing if there is no such file. */
int attempt_read_output(const char *store, uint64_t id, const char *name, size_t most,
                        struct buf *out);

/* Replaces the record: an object with try (its name), group (the same in all of its attempts),
 * index, task and check; once the attempt has ended, the members of attempt_json; and at last rank.
 */
int attempt_record_write(const char *store, uint64_t id, const json_t *record);
/* NULL for a workspace that is no attempt, or whose record cannot be read. */
json_t *attempt_record_read(const char *store, uint64_t id);
