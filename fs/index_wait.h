/* git's write of its index waits, for less than a second, when it has just checked out a masked
 * file; see util/stand_in_names.h. Safe from any thread, with no lock held. */
#pragma once

#include <stdatomic.h>

#include "fs/memo.h"
#include "overlay/volume/volume.h"

struct index_wait {
    struct tape_map *memo;     /* has the next two as well */
    atomic_uint_fast64_t lock; /* the inode of the index.lock that git holds */
    atomic_uint_fast64_t file; /* the last such file that was made meanwhile */
};

void index_wait_init(struct index_wait *wait, struct tape_map *memo);
/* Call after a file is made, and after a name is removed or renamed. */
void index_wait_made(struct index_wait *wait, struct volume *volume, const char *name,
                     uint64_t inode);
void index_wait_unnamed(struct index_wait *wait, const char *name);
/* Call before a write. */
void index_wait_write(struct index_wait *wait, struct volume *volume, uint64_t inode);
