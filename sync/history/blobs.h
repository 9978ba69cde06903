/* Reads from git blobs, for clean files that have changed on the host. Safe from any thread. */
#pragma once

#include "sync/history/origin.h"

struct pack_blobs;

/* Borrows the store's directory. */
struct pack_blobs *pack_blobs_new(int store);
void pack_blobs_free(struct pack_blobs *blobs);
/* Exactly `len` bytes of the origin's blob. -ENOENT if neither its pack repository nor the host has
 * it. */
int pack_blobs_read(struct pack_blobs *blobs, const struct origin *origin, uint64_t offset,
                    void *data, size_t len);
/* Lets go of cached blobs and of git, which keeps packs open. */
void pack_blobs_release(struct pack_blobs *blobs);
