/* What commands and the daemon say to each other, in the frames of util/frame.h. */
#pragma once

#include "client/workspace.h"
#include "util/frame.h"

#define PROTOCOL_VERSION WSFS_VERSION "/1"
#define DAEMON_SOCKET "socket"
#define DAEMON_LOG "log"

enum {
    PUT_MAX = 64 << 20,
    REQUEST_MAX = PUT_MAX + (1 << 20),
    REPLY_MAX = INT32_MAX,
    READ_MAX = 4 << 20, /* of a file, in one reply */
};

/* So that any wsfs can stop any daemon, REQUEST_STOP, the first field of REQUEST_HELLO and the form
 * of replies never change. */
enum request_kind {
    REQUEST_HELLO,
    REQUEST_STOP,
    REQUEST_SYNC,
    REQUEST_FSCK,
    REQUEST_GC,

    REQUEST_GET,
    REQUEST_LIST,
    REQUEST_FORK,
    REQUEST_MOUNT,
    REQUEST_REMOVE,
    REQUEST_SETTLE,
    REQUEST_SNAPSHOT,
    REQUEST_SNAPSHOTS,
    REQUEST_HISTORY,
    REQUEST_BEGIN_STEP,
    REQUEST_END_STEP,
    REQUEST_RECORD,

    REQUEST_OPEN,
    REQUEST_PEEK,
    REQUEST_HOST,
    REQUEST_EMPTY,
    REQUEST_COPY,
    REQUEST_REWIND,
    REQUEST_LINK,
    REQUEST_ANCESTOR,
    REQUEST_LIVE,
    REQUEST_CATALOG,
    REQUEST_RELEASE, /* gets no reply */

    REQUEST_STAT,
    REQUEST_ENTRIES,
    REQUEST_READ,
    REQUEST_READ_PATH,
    REQUEST_SEEK,
    REQUEST_CHANGES,
    REQUEST_SAME,
    REQUEST_NOTE,
    REQUEST_NAMES,
    REQUEST_PUT,
    REQUEST_PUT_DIR,
    REQUEST_PRUNE,
    REQUEST_GRAFT,
    REQUEST_SET_MARKS,
    REQUEST_SET_MODE,
    REQUEST_SET_NOTE,
    REQUEST_SET_LINK,
    REQUEST_COUNT,
};

enum reply_kind {
    REPLY_DONE,
    REPLY_ERROR, /* an errno and a message */
    /* These two hold a text, and another reply follows. */
    REPLY_PROGRESS,
    REPLY_NOTICE,
};

void put_workspace(struct buf *out, const struct workspace *workspace);
void get_workspace(struct wire *in, struct workspace *out);
void put_history(struct buf *out, const struct history *history);
void get_history(struct wire *in, struct history *out);
