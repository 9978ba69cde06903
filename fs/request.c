#include "fs/request.h"

#include <stdio.h>

#include "util/error.h"

/* The store's own codes mean nothing to a program, and ENOSYS would stop the kernel from asking. */
static bool is_for_programs(int code)
{
    static const int codes[] = { ENOENT, EEXIST,       ENOTDIR, EISDIR, ENOTEMPTY, EINVAL,
                                 EACCES, EPERM,        ENOSPC,  EDQUOT, EROFS,     EFBIG,
                                 EMLINK, ENAMETOOLONG, ENXIO,   ESTALE, EOPNOTSUPP };
    for (size_t i = 0; i < COUNT(codes); i++)
        if (codes[i] == code)
            return true;
    return false;
}

void reply_status(fuse_req_t req, int result)
{
    static _Atomic int64_t last_report;
    if (result < 0 && !is_for_programs(-result)) {
        int64_t second = clock_steady() / SECOND;
        if (atomic_exchange(&last_report, second) != second)
            fprintf(stderr, "%s: %s\n", request_mount(req)->path, error_text(result));
        result = fail_bare(EIO);
    }
    TO_KERNEL(fuse_reply_err(req, -result));
}

struct fuse_entry_param entry_from(const struct attr *attr)
{
    struct fuse_entry_param entry = { .ino = attr->inode,
                                      .attr_timeout = FOREVER,
                                      .entry_timeout = FOREVER };
    attr_to_stat(attr, &entry.attr);
    return entry;
}

void reply_entry(fuse_req_t req, int result, const struct attr *attr)
{
    if (result < 0) {
        reply_status(req, result);
        return;
    }
    struct mount *mount = request_mount(req);
    struct fuse_entry_param entry = entry_from(attr);
    known_add(mount, &attr->inode, 1);
    if (TO_KERNEL(fuse_reply_entry(req, &entry)) < 0)
        known_forget(mount, attr->inode, 1);
}

void reply_attr(fuse_req_t req, int result, const struct attr *attr)
{
    struct stat st;
    if (result >= 0)
        attr_to_stat(attr, &st);
    REPLY(req, result, fuse_reply_attr(req, &st, FOREVER));
}

void known_add(struct mount *mount, const uint64_t *inodes, size_t count)
{
    LOCKED(&mount->lock);
    for (size_t i = 0; i < count; i++) {
        uint64_t key = memo_key(MEMO_KNOWN, inodes[i]);
        tape_map_set_number(mount->memo, key, tape_map_number(mount->memo, key) + 1);
    }
}

/* With no `open` to count, a file that has lost its names lasts until the kernel forgets it. */
void known_forget(struct mount *mount, uint64_t inode, uint64_t references)
{
    uint64_t key = memo_key(MEMO_KNOWN, inode);
    LOCKED(&mount->lock);
    uint64_t count = changelog_owns(inode) ? 0 : tape_map_number(mount->memo, key);
    if (!count)
        return;
    tape_map_set_number(mount->memo, key, count - MIN(count, references));
    if (count > references)
        return;
    tape_map_set_number(mount->memo, memo_key(MEMO_LISTING, inode), 0);
    volume_forget(mount->volume, inode);
}
