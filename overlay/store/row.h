/* The journal's records, and their checksums. */
#pragma once

#include "overlay/store/db.h"
#include "util/buf.h"

/* Stored by name. Those before OP_NOTE change files. */
enum op {
    OP_CREATE,
    OP_WRITE,
    OP_ATTR,
    OP_MKDIR,
    OP_SYMLINK,
    OP_MKNOD,
    OP_LINK,
    OP_UNLINK,
    OP_RMDIR,
    OP_RENAME,
    OP_EXCHANGE,
    OP_NOTE,
    OP_REFUSED,
    OP_REQUEST,
    OP_IMPORT, /* wsfs's own change to a kept volume */
    OP_CLONE,  /* a new volume; the effect is the id of the one that it copies, or 0 */
    OP_LOAD,   /* how that new volume differs, without the values before */
    OP_COUNT,
};

extern const char *const op_names[OP_COUNT];
/* OP_COUNT for an unknown name. */
enum op op_named(const char *name);

enum {
    /* Only replay needs the row, so it goes at the next checkpoint. Step 0 is part of a volume's
     * history but of no command. */
    STEP_NONE = -1
};

/* Borrows its strings and its effect. */
struct row {
    uint64_t seq, volume;
    int64_t step, time;
    uint32_t pid;
    enum op op;
    const char *path, *from;
    struct value effect;
    bool more; /* the state after this row never was: replay must not end here */
};

int row_write(struct db *db, enum query_id put, const struct row *row);
/* Steps a query for whole rows. 1 with a row, 0 at the end, -EBADMSG if the row is damaged. */
int row_next(struct query *query, struct row *out);

/* The records of the tables `state` and `node`: bytes under an id. */
int record_write(struct db *db, enum query_id put, uint64_t id, const struct buf *data);
/* -ENOENT if it is missing, -EBADMSG if it is damaged. */
int record_read(struct db *db, enum query_id get, uint64_t id, struct buf *out);

enum state_id {
    STATE_LAST_ROW = 1,   /* so that a journal that has lost its end is noticed */
    STATE_CHECKPOINT = 2, /* see checkpoint.c */
    STATE_CHECKPOINT_COPY = 3,
    STATE_CARRIED = 16, /* and on: from segments_copy_recent, until the segments are synced */
};
