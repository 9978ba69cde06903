/* What the handlers of FUSE requests share. Each decodes, calls the volume, and replies once, with
 * no lock held. The kernel's node ids are the volume's inodes. */
#pragma once

#include <stdatomic.h>

#include "fs/index_wait.h"
#include "fs/libfuse.h"
#include "fs/loop.h"
#include "fs/mount.h"
#include "fs/write_policy.h"
#include "util/thread.h"

/* Only its own mount changes a mounted volume, so what the kernel has cached stays true. */
#define FOREVER 1e9

struct mount {
    char *path;
    struct store *store;
    struct volume *volume;
    struct writers *writers;
    struct write_policy *policy; /* NULL if anything may be written */
    struct changelog *changelog;
    struct index_wait index_wait;
    struct fuse_session *session;
    struct loop *loop;
    atomic_uint capable; /* FUSE_CAP_* */
    atomic_uint_fast64_t writebacks;

    struct tape_map *memo;
    struct lock lock; /* over what the memo has by inode */
};

static inline struct mount *request_mount(fuse_req_t req)
{
    return fuse_req_userdata(req);
}

/* `result` is 0 or a negative errno. */
void reply_status(fuse_req_t req, int result);
/* Makes the call, which replies, unless `result` is an error. */
#define REPLY(req, result, call) \
    ((result) < 0 ? reply_status(req, (int)(result)) : (void)TO_KERNEL(call))
/* If `result` is no error, these reply with *attr. */
void reply_entry(fuse_req_t req, int result, const struct attr *attr);
void reply_attr(fuse_req_t req, int result, const struct attr *attr);
struct fuse_entry_param entry_from(const struct attr *attr);

/* Count the references that the kernel takes and gives back. */
void known_add(struct mount *mount, const uint64_t *inodes, size_t count);
void known_forget(struct mount *mount, uint64_t inode, uint64_t references);

/* Each fills in its handlers. */
void serve_reading(struct fuse_lowlevel_ops *ops);
void serve_listing(struct fuse_lowlevel_ops *ops);
void serve_writing(struct fuse_lowlevel_ops *ops);
