/* Reads from git blobs, for clean files that have changed on the host. Safe from any thread. */
#pragma once

#include "sync/history/origin.h"

struct blobs;

/* Borrows the store's directory. */
struct blobs *blobs_new(int store);
void blobs_free(struct blobs *blobs);
/* Exactly `len` bytes of the origin's blob. -ENOENT if neither its shelf nor the host has it. */
int blobs_read(struct blobs *blobs, const struct origin *origin, uint64_t offset, void *data,
               size_t len);
/* Lets go of cached blobs and of git, which keeps packs open. */
void blobs_release(struct blobs *blobs);
