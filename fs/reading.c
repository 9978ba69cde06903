/* Requests that read names, attributes and contents. */
#include <limits.h>

#include "fs/request.h"
#include "util/error.h"
#include "util/fsmonitor.h"
#include "util/text.h"

static void reply_answer(fuse_req_t req, const char *token)
{
    struct attr attr;
    changelog_ask(request_mount(req)->changelog, token, &attr);
    struct fuse_entry_param entry = entry_from(&attr);
    entry.entry_timeout = 0;
    TO_KERNEL(fuse_reply_entry(req, &entry));
}

static void fs_lookup(fuse_req_t req, fuse_ino_t dir, const char *name)
{
    struct attr attr;
    int r = volume_lookup(request_mount(req)->volume, dir, name, &attr);
    if (r != -ENOENT)
        reply_entry(req, r, &attr);
    else if (dir == ROOT_INODE && text_starts(name, FSMONITOR_PREFIX))
        reply_answer(req, name + strlen(FSMONITOR_PREFIX));
    else
        TO_KERNEL(fuse_reply_entry(req, &(struct fuse_entry_param){ .entry_timeout = FOREVER }));
}

static void fs_forget(fuse_req_t req, fuse_ino_t inode, uint64_t references)
{
    known_forget(request_mount(req), inode, references);
    TO_KERNEL(fuse_reply_none(req));
}

static void fs_forget_multi(fuse_req_t req, size_t count, struct fuse_forget_data *forgets)
{
    for (size_t i = 0; i < count; i++)
        known_forget(request_mount(req), forgets[i].ino, forgets[i].nlookup);
    TO_KERNEL(fuse_reply_none(req));
}

static void fs_getattr(fuse_req_t req, fuse_ino_t inode, UNUSED struct fuse_file_info *file)
{
    struct mount *mount = request_mount(req);
    struct attr attr;
    int r = changelog_owns(inode) ? changelog_stat(mount->changelog, inode, &attr)
                                  : volume_stat(mount->volume, inode, &attr);
    reply_attr(req, r, &attr);
}

static void fs_readlink(fuse_req_t req, fuse_ino_t inode)
{
    char *target = loop_scratch();
    ssize_t n = volume_read(request_mount(req)->volume, inode, 0, target, PATH_MAX - 1);
    target[MAX(n, 0)] = '\0';
    REPLY(req, n, fuse_reply_readlink(req, target));
}

static void fs_read(fuse_req_t req, fuse_ino_t inode, size_t size, off_t offset,
                    UNUSED struct fuse_file_info *file)
{
    struct mount *mount = request_mount(req);
    AUTO(mem) char *large = size > TRANSFER_MAX ? xmalloc(size) : NULL;
    char *data = large ? large : loop_scratch();
    ssize_t n = changelog_owns(inode) ? changelog_read(mount->changelog, inode, offset, data, size)
                                      : volume_read(mount->volume, inode, offset, data, size);
    REPLY(req, n, fuse_reply_buf(req, data, n));
}

static void fs_lseek(fuse_req_t req, fuse_ino_t inode, off_t offset, int whence,
                     UNUSED struct fuse_file_info *file)
{
    int64_t found = changelog_owns(inode)
                        ? fail_bare(EINVAL)
                        : volume_seek(request_mount(req)->volume, inode, offset, whence);
    REPLY(req, found, fuse_reply_lseek(req, found));
}

static void fs_statfs(fuse_req_t req, UNUSED fuse_ino_t inode)
{
    struct statvfs fs;
    int r = volume_statfs(request_mount(req)->volume, &fs);
    REPLY(req, r, fuse_reply_statfs(req, &fs));
}

void serve_reading(struct fuse_lowlevel_ops *ops)
{
    ops->lookup = fs_lookup;
    ops->forget = fs_forget;
    ops->forget_multi = fs_forget_multi;
    ops->getattr = fs_getattr;
    ops->readlink = fs_readlink;
    ops->read = fs_read;
    ops->lseek = fs_lseek;
    ops->statfs = fs_statfs;
}
