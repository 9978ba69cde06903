/* What a successor of the daemon must know of one mount, beside its files. The memo is a table of
 * util/tape_map.h, and these are its keys. A newer daemon reads an older one's; see
 * HAND_OVER_FORMAT. */
#pragma once

#include "util/tape_map.h"

enum memo_kind {
    MEMO_PLACE = 1, /* the daemon's own */
    MEMO_INIT,      /* the kernel's first request, which it sends only once */
    MEMO_KNOWN,     /* by inode: how many references the kernel holds */
    MEMO_LISTING,   /* by inode: for a directory whose listing is unfinished, its ctime at the start
                     */
    MEMO_INDEX_LOCK,
    MEMO_INDEX_FILE,
    MEMO_COMMAND, /* by pid */
    MEMO_MARKS,
    MEMO_CLAIMS,
    MEMO_KINDS = 16,
};

static inline uint64_t memo_key(enum memo_kind kind, uint64_t number)
{
    return number * MEMO_KINDS + kind;
}
