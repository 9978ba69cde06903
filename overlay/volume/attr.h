/* What a tree knows of one inode. Commands see the same record, through client/. */
#pragma once

#include <sys/stat.h>
#include <time.h>

#include "util/wire.h"

enum {
    ROOT_INODE = 1,
    /* A longer path is refused with ENAMETOOLONG where a whole one is needed. */
    TREE_PATH_MAX = 1 << 14,
};

#define FILE_SIZE_MAX (1ULL << 44)

/* What the scan found a file to be on the host. Marks stay on the inode when a workspace changes
 * it, so read them from a base or from the host's tree. They are stored: never renumber one. */
enum mark {
    MARK_TRACKED = 1 << 0,  /* in the index of its repository */
    MARK_DIRTY = 1 << 1,    /* tracked, and may differ from the index */
    MARK_IGNORED = 1 << 2,  /* by the host's rules, and not tracked */
    MARK_MASKED = 1 << 3,   /* a credential file, holding placeholders */
    MARK_SCRUBBED = 1 << 4, /* an ordinary file in which known values became placeholders */
    MARK_BORROWED = 1 << 5, /* not copied: unreadable once it changes on the host */
    MARK_LAZY = 1 << 6,     /* a directory whose entries come at first use; see volume.h */
};

struct attr {
    uint64_t inode;  /* the same in every fork, and never reused; 0 means no file */
    uint64_t number; /* st_ino */
    uint64_t size;
    uint64_t filled; /* bytes that are not holes */
    struct timespec atime, mtime, ctime;
    uint32_t mode, uid, gid, links, rdev, marks;
};

enum {
    ATTR_PACKED_MAX = 15 * WIRE_NUMBER_MAX
};

/* Everything but the inode. Returns the length. */
size_t attr_pack(const struct attr *attr, uint8_t out[ATTR_PACKED_MAX]);
void attr_unpack(struct wire *in, uint64_t inode, struct attr *out);

/* With the inode, for messages. */
void attr_put(struct buf *out, const struct attr *attr);
void attr_get(struct wire *in, struct attr *out);

void attr_from_stat(const struct stat *st, struct attr *out);
void attr_to_stat(const struct attr *attr, struct stat *out);
