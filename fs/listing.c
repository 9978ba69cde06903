/* Requests that list directories. */
#include "fs/request.h"
#include "util/error.h"

enum {
    AFTER_SELF = 1,
    AFTER_PARENT = 2,
    ENTRIES_MAX = 1024,
};

struct page {
    fuse_req_t req;
    bool plus, full;
    char *data;
    size_t len, room, count;
    uint64_t inodes[ENTRIES_MAX];
};

static bool add_name(struct page *page, const char *name, const struct fuse_entry_param *entry,
                     uint64_t position)
{
    char *at = page->data + page->len;
    size_t left = page->room - page->len;
    size_t len = page->plus
                     ? fuse_add_direntry_plus(page->req, at, left, name, entry, (off_t)position)
                     : fuse_add_direntry(page->req, at, left, name, &entry->attr, (off_t)position);
    page->full |= len > left;
    page->len += page->full ? 0 : len;
    return !page->full;
}

static bool add_entry(void *context, const char *name, const struct attr *attr, uint64_t position)
{
    struct page *page = context;
    struct fuse_entry_param entry = entry_from(attr);
    if (!add_name(page, name, &entry, position))
        return false;
    page->inodes[page->count++] = attr->inode;
    return page->count < ENTRIES_MAX;
}

static void add_dot(struct page *page, const char *name, const struct attr *attr, uint64_t position)
{
    struct fuse_entry_param entry = { .attr = { .st_ino = attr->number, .st_mode = S_IFDIR } };
    add_name(page, name, &entry, position);
}

static uint64_t version_of(const struct attr *dir)
{
    return (uint64_t)dir->ctime.tv_sec * SECOND + dir->ctime.tv_nsec;
}

/* The kernel keeps the part of a listing that a reader abandoned, and lets a later reader complete
 * it although the directory has changed. A third reader, who is under way then, misses entries. */
static void begin_listing(struct mount *mount, const struct attr *dir)
{
    uint64_t key = memo_key(MEMO_LISTING, dir->inode);
    lock_take(&mount->lock);
    uint64_t version = tape_map_number(mount->memo, key);
    tape_map_set_number(mount->memo, key, version_of(dir));
    lock_release(&mount->lock);
    if (version && version != version_of(dir))
        mount_refresh(mount, dir->inode);
}

static void end_listing(struct mount *mount, const struct attr *dir)
{
    uint64_t key = memo_key(MEMO_LISTING, dir->inode);
    LOCKED(&mount->lock);
    if (tape_map_number(mount->memo, key) == version_of(dir))
        tape_map_set_number(mount->memo, key, 0);
}

static int fill(struct mount *mount, struct page *page, uint64_t inode, uint64_t after)
{
    struct attr dir, parent;
    TRY(volume_stat(mount->volume, inode, &dir));
    if (after < AFTER_SELF) {
        begin_listing(mount, &dir);
        add_dot(page, ".", &dir, AFTER_SELF);
    }
    if (after < AFTER_PARENT) {
        TRY(volume_parent(mount->volume, inode, &parent));
        add_dot(page, "..", &parent, AFTER_PARENT);
    }
    TRY(volume_list(mount->volume, inode, MAX(after, AFTER_PARENT), add_entry, page));
    if (!page->len)
        end_listing(mount, &dir);
    if (page->plus)
        known_add(mount, page->inodes, page->count);
    return 0;
}

static void list(fuse_req_t req, fuse_ino_t inode, size_t size, off_t after, bool plus)
{
    struct mount *mount = request_mount(req);
    struct page page;
    page.req = req;
    page.plus = plus;
    page.full = false;
    page.data = loop_scratch();
    page.room = MIN(size, TRANSFER_MAX);
    page.len = page.count = 0;
    int r = after < 0 ? fail_bare(EINVAL) : fill(mount, &page, inode, after);
    if (r < 0)
        reply_status(req, r);
    else if (TO_KERNEL(fuse_reply_buf(req, page.data, page.len)) < 0 && plus)
        for (size_t i = 0; i < page.count; i++)
            known_forget(mount, page.inodes[i], 1);
}

static void fs_readdir(fuse_req_t req, fuse_ino_t inode, size_t size, off_t after,
                       UNUSED struct fuse_file_info *file)
{
    list(req, inode, size, after, false);
}

static void fs_readdirplus(fuse_req_t req, fuse_ino_t inode, size_t size, off_t after,
                           UNUSED struct fuse_file_info *file)
{
    list(req, inode, size, after, true);
}

static void fs_opendir(fuse_req_t req, UNUSED fuse_ino_t inode, struct fuse_file_info *file)
{
    if (request_mount(req)->capable & FUSE_CAP_NO_OPENDIR_SUPPORT)
        TO_KERNEL(fuse_reply_err(req, ENOSYS));
    else
        TO_KERNEL(fuse_reply_open(req, file));
}

void serve_listing(struct fuse_lowlevel_ops *ops)
{
    ops->opendir = fs_opendir;
    ops->readdir = fs_readdir;
    ops->readdirplus = fs_readdirplus;
}
