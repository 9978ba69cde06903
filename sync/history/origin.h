/* Where the bytes of a file that the store does not hold come from. */
#pragma once

#include "overlay/volume/attr.h"
#include "sync/git/oid.h"

/* Stored: never renumber one. */
enum origin_kind {
    ORIGIN_CLEAN,    /* the host's file while its stamp holds, and else the blob */
    ORIGIN_BORROWED, /* the host's file while its stamp holds */
    ORIGIN_PACKED,   /* a file in the pack repository's directory */
    ORIGIN_OBJECTS,  /* a lazy directory: the set, as an alternate */
    ORIGIN_LFS,      /* a lazy directory: the set's LFS objects */
};

/* One state of a repository's history; see pack_repo.h. */
struct pack_set_id {
    uint32_t pack_repo;
    uint64_t set;
};

struct origin {
    enum origin_kind kind;
    struct pack_set_id set;
    uint32_t host; /* which working tree; no absolute path, so that it can move */
    uint64_t stamp;
    const char *path;
    const uint8_t *id;
    size_t id_len;
};

/* Replaces the contents of `out`. */
void origin_encode(const struct origin *origin, struct buf *out);
/* The result points into `bytes`. */
int origin_decode(const struct buf *bytes, struct origin *out);
