/* The index's untracked cache (UNTR in gitformat-index(5)), which spares `git status` a look into
 * each directory. git trusts one only at the location that it names, and with the same rules. */
#pragma once

#include "sync/git/index.h"

/* Appends the data of one that calls every directory of the index free of untracked files. It has
 * no directory's stat, so git believes that only as far as fsmonitor agrees. It begins with a
 * setting for no location. */
void untracked_cache_encode(const struct dircache *index, struct buf *out);

/* What the cache knows a file of rules by that is not in the index. */
struct oid untracked_cache_rules_id(size_t id_len, const struct buf *text);
/* Appends what replaces the first bytes of that data for git in this working tree, whose
 * core.excludesFile and info/exclude have those ids, or are missing. False if the path is too long.
 */
bool untracked_cache_setting(size_t id_len, const char *worktree, const struct oid *users_rules,
                             const struct oid *exclude, struct buf *out);
