/* File contents: chunks in append-only files. Safe from any thread. */
#pragma once

#include "overlay/store/coverage.h"
#include "util/buf.h"

enum {
    CHUNK_MAX = 128 << 10,
    APPEND_MAX = 4095,
    SEGMENT_BITS = 30, /* an address is a segment's number and an offset in it */
};

struct chunk {
    uint64_t address;
    uint64_t hash; /* XXH3 */
    uint32_t len;
};

struct segments;

/* `store` is the store's directory. */
int segments_open(int store, struct segments **out);
void segments_free(struct segments *segments);

/* Stores up to CHUNK_MAX bytes, or finds them stored. If `source` is not -1, it holds the same
 * bytes at `offset`, and its blocks are shared where the filesystem can. */
int segments_store(struct segments *segments, const void *data, size_t len, int source,
                   uint64_t offset, struct chunk *out);
/* Stores up to APPEND_MAX bytes that a file has right after those of `last`. The result may be that
 * chunk grown longer, with the new bytes at its end; `last` stays good. No fence may have been set
 * since the caller read `last` in a tree. */
int segments_append(struct segments *segments, const struct chunk *last, const void *data,
                    size_t len, struct chunk *out);
/* Reads whole chunks, one after the other, into `data`. -EIO if one fails its hash. */
int segments_load(struct segments *segments, const struct chunk *chunks, size_t count, void *data);
/* Makes durable what was stored before the call. */
int segments_sync(struct segments *segments);
/* Appends a copy of what was stored since the last copy or sync, for the caller to make durable in
 * the place of a sync. False if only a sync will do. */
bool segments_copy_recent(struct segments *segments, struct buf *out);
/* Puts back what a power cut has taken of such a copy. The caller is alone. */
int segments_restore(struct segments *segments, const struct buf *copy);
/* Makes the next sync cover what an earlier process has written, or a copy has failed to keep. */
void segments_doubt(struct segments *segments);
bool segments_empty(struct segments *segments);
/* Bytes stored since the segments were opened. */
uint64_t segments_written(struct segments *segments);

/* Lets segments_store find this chunk. */
void segments_offer(struct segments *segments, const struct chunk *chunk);
/* Forgets every chunk on offer, and returns the address from which new ones will be stored. No
 * store may be under way. */
uint64_t segments_fence(struct segments *segments);
/* Frees the disk under everything below `fence` but `live`. */
int segments_release(struct segments *segments, uint64_t fence, const struct coverage *live,
                     uint64_t *freed);
