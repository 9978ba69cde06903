/* Which paths of a mount may be written. A refusal is journalled, and gives -EACCES, or -EROFS
 * where nothing may be. A NULL permit allows everything. */
#pragma once

#include "overlay/volume/history.h"

struct permit;

/* Borrows the volume. */
int permit_new(struct volume *volume, bool read_only, const struct strings *patterns,
               struct permit **out);
void permit_free(struct permit *permit);
/* Whether the answer depends on the path, so that a writer should hear it at `open`. */
bool permit_needs_open(const struct permit *permit);

enum naming {
    NAMING_FILE,
    NAMING_DIR,
    NAMING_NEW_DIR, /* which may also lie on the way to a writable path */
};

/* A change to a file shows under each of its names, so each must be writable. */
int permit_inode(struct permit *permit, const struct actor *actor, uint64_t inode);
int permit_name(struct permit *permit, const struct actor *actor, uint64_t dir, const char *name,
                enum naming naming);
int permit_move(struct permit *permit, const struct actor *actor, uint64_t from_dir,
                const char *from, uint64_t to_dir, const char *to);
