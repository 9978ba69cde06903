/* Reading objects through `git cat-file`. -ENOENT means that git answered, and has no such object.
 * A git that fails gives -EIO, with its own words. */
#pragma once

#include "sync/git/oid.h"
#include "sync/git/run.h"

/* One git, started at the first question. Set `repo`, which is borrowed; the rest is zero. */
struct object_reader {
    const struct repo *repo;
    struct git_stream git;
};

/* Ends git. The next question starts another, which sees what has changed. */
void object_reader_drop(struct object_reader *reader);

struct object_info {
    struct oid id;
    char type[8];
    uint64_t size;
};

/* `name` is an id, or an expression such as "ID^{commit}" or ":0:PATH". */
int object_stat(struct object_reader *reader, const char *name, struct object_info *out);
/* *info is filled in before the first piece. */
int object_stream(struct object_reader *reader, const char *name, struct object_info *info,
                  piece_fn *take, void *context);
/* Appends the object; -EFBIG past `limit`. */
int object_read(struct object_reader *reader, const char *name, size_t limit, struct buf *out);

/* `size` is -1 for an object that is missing. `data` is NULL for that, for one that is no blob, and
 * for one that is too large. */
typedef int object_fn(void *context, size_t index, int64_t size, const char *data);
/* Visits many objects, given as one id a line, in no order. With a `limit` of 0 none is read. */
int objects_each(const struct repo *repo, const struct buf *ids, size_t limit, object_fn *visit,
                 void *context);

/* Appends the file of a loose object with these bytes. */
int object_deflate(const char *type, const struct buf *bytes, struct buf *out);
