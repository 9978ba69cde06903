/* Requests that change something. There is no `create`: the kernel then sends `mknod`, and has no
 * handle to release. */
#include <stdio.h>

#include "fs/request.h"
#include "util/error.h"

/* One request's writer. */
struct edit {
    struct mount *mount;
    struct actor actor;
};

static void edit_drop(struct edit *edit)
{
    writers_save(edit->mount->writers);
    step_drop(&edit->actor.step);
}

static struct edit edit_begin(fuse_req_t req, struct target target, enum touch touch)
{
    const struct fuse_ctx *caller = fuse_req_ctx(req);
    struct mount *mount = request_mount(req);
    struct step *step = writers_step(mount->writers, caller->pid, target, touch);
    return (struct edit){ mount, { step, caller->pid, caller->uid, caller->gid, loop_receipt() } };
}

/* Whether an earlier daemon has made this request's change, and died before its answer. */
static bool is_done(void)
{
    return loop_receipt()->position;
}

/* These answer such a request, and return whether it was one. */

static bool answer_done(fuse_req_t req)
{
    if (!is_done())
        return false;
    reply_status(req, 0);
    return true;
}

static bool answer_done_with(fuse_req_t req, uint64_t inode,
                             void (*reply)(fuse_req_t, int, const struct attr *))
{
    struct attr attr;
    if (!is_done())
        return false;
    reply(req, volume_stat(request_mount(req)->volume, inode, &attr), &attr);
    return true;
}

static int may_change(const struct edit *edit, uint64_t inode)
{
    return changelog_owns(inode) ? fail_bare(EPERM)
                                 : write_policy_inode(edit->mount->policy, &edit->actor, inode);
}

static int may_name(const struct edit *edit, uint64_t dir, const char *name, enum naming naming)
{
    return write_policy_name(edit->mount->policy, &edit->actor, dir, name, naming);
}

static void make(fuse_req_t req, fuse_ino_t dir, const char *name, struct new_file file)
{
    if (answer_done_with(req, loop_receipt()->inode, reply_entry))
        return;
    AUTO(edit)
    struct edit edit = edit_begin(req, (struct target){ 0, dir, name },
                                  S_ISREG(file.mode) ? TOUCH_OPEN : TOUCH_OTHER);
    struct attr attr;
    int r = may_name(&edit, dir, name, S_ISDIR(file.mode) ? NAMING_NEW_DIR : NAMING_FILE);
    if (r >= 0)
        r = volume_make(edit.mount->volume, &edit.actor, dir, name, &file, &attr);
    if (r >= 0 && S_ISREG(file.mode)) {
        writers_made(edit.mount->writers, edit.actor.step, attr.inode);
        index_wait_made(&edit.mount->index_wait, edit.mount->volume, name, attr.inode);
    }
    reply_entry(req, r, &attr);
}

static void fs_mknod(fuse_req_t req, fuse_ino_t dir, const char *name, mode_t mode, dev_t device)
{
    make(req, dir, name, (struct new_file){ mode, device });
}

static void fs_mkdir(fuse_req_t req, fuse_ino_t dir, const char *name, mode_t mode)
{
    make(req, dir, name, (struct new_file){ S_IFDIR | (mode & ALLPERMS) });
}

static void fs_symlink(fuse_req_t req, const char *target, fuse_ino_t dir, const char *name)
{
    make(req, dir, name, (struct new_file){ S_IFLNK | ACCESSPERMS, 0, target });
}

static void fs_link(fuse_req_t req, fuse_ino_t inode, fuse_ino_t dir, const char *name)
{
    if (answer_done_with(req, inode, reply_entry))
        return;
    AUTO(edit) struct edit edit = edit_begin(req, (struct target){ 0, dir, name }, TOUCH_OTHER);
    struct attr attr;
    int r = may_change(&edit, inode);
    if (r >= 0)
        r = may_name(&edit, dir, name, NAMING_FILE);
    if (r >= 0)
        r = volume_hardlink(edit.mount->volume, &edit.actor, inode, dir, name, &attr);
    reply_entry(req, r, &attr);
}

static void remove_name(fuse_req_t req, fuse_ino_t dir, const char *name, bool is_dir)
{
    if (answer_done(req))
        return;
    AUTO(edit) struct edit edit = edit_begin(req, (struct target){ 0, dir, name }, TOUCH_OTHER);
    int r = may_name(&edit, dir, name, is_dir ? NAMING_DIR : NAMING_FILE);
    index_wait_unnamed(&edit.mount->index_wait, name);
    reply_status(req,
                 r < 0 ? r : volume_remove(edit.mount->volume, &edit.actor, dir, name, is_dir));
}

static void fs_unlink(fuse_req_t req, fuse_ino_t dir, const char *name)
{
    remove_name(req, dir, name, false);
}

static void fs_rmdir(fuse_req_t req, fuse_ino_t dir, const char *name)
{
    remove_name(req, dir, name, true);
}

static void fs_rename(fuse_req_t req, fuse_ino_t from_dir, const char *from, fuse_ino_t to_dir,
                      const char *to, unsigned flags)
{
    if (answer_done(req))
        return;
    AUTO(edit) struct edit edit = edit_begin(req, (struct target){ 0, to_dir, to }, TOUCH_OTHER);
    struct mount *mount = edit.mount;
    index_wait_unnamed(&mount->index_wait, from);
    int r = write_policy_move(mount->policy, &edit.actor, from_dir, from, to_dir, to);
    if (r >= 0 && (flags & RENAME_EXCHANGE))
        r = write_policy_move(mount->policy, &edit.actor, to_dir, to, from_dir, from);
    if (r >= 0)
        r = volume_rename(mount->volume, &edit.actor, from_dir, from, to_dir, to, flags);
    reply_status(req, r);
}

static unsigned fields_of(int valid, struct attr *attr)
{
    static const struct {
        int theirs;
        unsigned ours;
    } fields[] = {
        { FUSE_SET_ATTR_MODE, SET_MODE },   { FUSE_SET_ATTR_UID, SET_UID },
        { FUSE_SET_ATTR_GID, SET_GID },     { FUSE_SET_ATTR_SIZE, SET_SIZE },
        { FUSE_SET_ATTR_ATIME, SET_ATIME }, { FUSE_SET_ATTR_MTIME, SET_MTIME },
    };
    unsigned which = 0;
    for (size_t i = 0; i < COUNT(fields); i++)
        which |= valid & fields[i].theirs ? fields[i].ours : 0;
    if (valid & FUSE_SET_ATTR_ATIME_NOW)
        attr->atime.tv_nsec = UTIME_NOW;
    if (valid & FUSE_SET_ATTR_MTIME_NOW)
        attr->mtime.tv_nsec = UTIME_NOW;
    return which;
}

static void fs_setattr(fuse_req_t req, fuse_ino_t inode, struct stat *st, int valid,
                       UNUSED struct fuse_file_info *file)
{
    if (answer_done_with(req, inode, reply_attr))
        return;
    struct attr attr;
    attr_from_stat(st, &attr);
    attr.size = st->st_size;
    unsigned which = fields_of(valid, &attr);
    bool empties = (which & SET_SIZE) && !attr.size;
    AUTO(edit)
    struct edit edit =
        edit_begin(req, (struct target){ inode }, empties ? TOUCH_OPEN : TOUCH_OTHER);
    int r = may_change(&edit, inode);
    if (r >= 0)
        r = volume_setattr(edit.mount->volume, &edit.actor, inode, which, &attr);
    reply_attr(req, r, &attr);
}

/* Unless paths have to be checked, ENOSYS stops the kernel from asking again. */
static void fs_open(fuse_req_t req, fuse_ino_t inode, struct fuse_file_info *file)
{
    struct mount *mount = request_mount(req);
    if (!write_policy_needs_open(mount->policy) && (mount->capable & FUSE_CAP_NO_OPEN_SUPPORT)) {
        TO_KERNEL(fuse_reply_err(req, ENOSYS));
        return;
    }
    int r = 0;
    if ((file->flags & O_ACCMODE) != O_RDONLY) {
        AUTO(edit) struct edit edit = edit_begin(req, (struct target){ inode }, TOUCH_OPEN);
        r = may_change(&edit, inode);
    }
    file->keep_cache = true;
    REPLY(req, r, fuse_reply_open(req, file));
}

/* The file's paths were checked when it was opened. */
static int may_write(const struct edit *edit, uint64_t inode)
{
    return write_policy_needs_open(edit->mount->policy) ? 0 : may_change(edit, inode);
}

static int write_bytes(fuse_req_t req, uint64_t inode, const char *data, size_t size, off_t offset)
{
    AUTO(edit) struct edit edit = edit_begin(req, (struct target){ inode }, TOUCH_OTHER);
    TRY(may_write(&edit, inode));
    index_wait_write(&edit.mount->index_wait, edit.mount->volume, inode);
    return volume_write(edit.mount->volume, &edit.actor, inode, offset, data, size);
}

static void fs_write(fuse_req_t req, fuse_ino_t inode, const char *data, size_t size, off_t offset,
                     struct fuse_file_info *file)
{
    struct mount *mount = request_mount(req);
    int r = is_done() ? 0 : write_bytes(req, inode, data, size, offset);
    if (file->writepage) {
        mount->writebacks++;
        /* After a write of its own the kernel asks for the new times; after this one it may not. */
        TO_KERNEL(fuse_lowlevel_notify_inval_inode(mount->session, inode, -1, 0));
    }
    REPLY(req, r, fuse_reply_write(req, size));
}

static void fs_fallocate(fuse_req_t req, fuse_ino_t inode, int mode, off_t offset, off_t len,
                         UNUSED struct fuse_file_info *file)
{
    if (answer_done(req))
        return;
    AUTO(edit) struct edit edit = edit_begin(req, (struct target){ inode }, TOUCH_OTHER);
    int r = may_write(&edit, inode);
    if (r >= 0)
        r = volume_allocate(edit.mount->volume, &edit.actor, inode, mode, offset, len);
    reply_status(req, r);
}

static void fs_fsync(fuse_req_t req, UNUSED fuse_ino_t inode, UNUSED int data_only,
                     UNUSED struct fuse_file_info *file)
{
    int r = store_fsync(request_mount(req)->store);
    reply_status(req, r == -EROFS ? fail_bare(EIO) : r);
}

void serve_writing(struct fuse_lowlevel_ops *ops)
{
    ops->mknod = fs_mknod;
    ops->mkdir = fs_mkdir;
    ops->symlink = fs_symlink;
    ops->link = fs_link;
    ops->unlink = fs_unlink;
    ops->rmdir = fs_rmdir;
    ops->rename = fs_rename;
    ops->setattr = fs_setattr;
    ops->open = fs_open;
    ops->write = fs_write;
    ops->fallocate = fs_fallocate;
    ops->fsync = fs_fsync;
    ops->fsyncdir = fs_fsync;
}
