/* Which paths of a mount may be written. A refusal is journalled, and gives -EACCES, or -EROFS
 * where nothing may be. A NULL policy allows everything. */
#pragma once

#include "overlay/volume/history.h"

struct write_policy;

/* Borrows the volume. */
int write_policy_new(struct volume *volume, bool read_only, const struct strings *patterns,
                     struct write_policy **out);
void write_policy_free(struct write_policy *policy);
/* Whether the answer depends on the path, so that a writer should hear it at `open`. */
bool write_policy_needs_open(const struct write_policy *policy);

enum naming {
    NAMING_FILE,
    NAMING_DIR,
    NAMING_NEW_DIR, /* which may also lie on the way to a writable path */
};

/* A change to a file shows under each of its names, so each must be writable. */
int write_policy_inode(struct write_policy *policy, const struct actor *actor, uint64_t inode);
int write_policy_name(struct write_policy *policy, const struct actor *actor, uint64_t dir,
                      const char *name, enum naming naming);
int write_policy_move(struct write_policy *policy, const struct actor *actor, uint64_t from_dir,
                      const char *from, uint64_t to_dir, const char *to);
