/* Writing a file that comes from afar. Nothing of it is trusted: it is written beneath the tree's
 * root through no link, and into a workspace through its mount, which has the quota and the rules.
 * What has changed at home meanwhile is kept under another name. */
#include <stdio.h>
#include <sys/statvfs.h>

#include "client/view_ops.h"
#include "sandbox/remote/file_sync.h"
#include "util/error.h"
#include "util/io.h"
#include "util/process.h"
#include "util/text.h"

enum {
    BLOCK = 4096,
};

struct arrival {
    struct file_sync *sync;
    enum file_tree tree;
    const struct file_head *head;
    uint64_t room, staged;
    uint64_t used; /* of the disk, where a piece takes a block at least */
    bool has_written;
    int dir;
    const char *name;
    struct stat st; /* of what is there; zero for nothing */
    struct buf target;
};

static void arrival_drop(struct arrival *arrival)
{
    fd_drop(&arrival->dir);
    buf_drop(&arrival->target);
}

static uint64_t free_room(int fd)
{
    struct statvfs disk;
    return fstatvfs(fd, &disk) < 0 ? 0 : disk.f_bavail * disk.f_frsize;
}

static int stage_piece(void *context, uint64_t offset, const char *data, size_t len)
{
    struct arrival *arrival = context;
    struct file_sync *sync = arrival->sync;
    if (!arrival->room)
        arrival->room = free_room(sync->staging) / 2;
    arrival->staged += len;
    arrival->used += MAX(len, BLOCK);
    /* No mount counts for the private home. */
    sync->home_bytes += arrival->tree == TREE_HOME ? MAX(len, BLOCK) : 0;
    if (sync->quota &&
        (arrival->tree == TREE_HOME ? sync->home_bytes : arrival->used) > sync->quota)
        return fail_bare(EDQUOT);
    return arrival->used > arrival->room ? fail_bare(ENOSPC)
                                         : io_pwrite(sync->staging, data, len, (off_t)offset);
}

/* -ECANCELED if it changed while it was sent. */
static int stage(struct arrival *arrival)
{
    struct file_sync *sync = arrival->sync;
    int emptied = ftruncate(sync->staging, 0) < 0 ? fail_bare(errno) : 0;
    int whole = files_get_contents(&sync->stream, arrival->head->size, stage_piece, arrival);
    TRY(whole ?: fail_bare(ECANCELED));
    TRY(emptied);
    return ftruncate(sync->staging, (off_t)arrival->head->size) < 0 ? fail_bare(errno) : 0;
}

static int compare_piece(void *context, uint64_t offset, const char *data, size_t len)
{
    AUTO(mem) char *other = xmalloc(len);
    bool same = io_pread(*(int *)context, other, len, (off_t)offset) == (ssize_t)len &&
                memcmp(data, other, len) == 0;
    return same ? 0 : fail_bare(ECANCELED);
}

/* Modes and times aside. */
static bool has_same_contents(struct arrival *arrival)
{
    const struct file_head *head = arrival->head;
    if ((head->mode ^ arrival->st.st_mode) & S_IFMT)
        return false;
    if (!S_ISREG(head->mode))
        return !S_ISLNK(head->mode) || text_equal(head->target, buf_text(&arrival->target));
    int staging = arrival->sync->staging;
    AUTO(fd)
    int fd = (uint64_t)arrival->st.st_size == head->size
                 ? io_open(arrival->dir, arrival->name, O_RDONLY | O_NONBLOCK, 0)
                 : -1;
    return fd >= 0 && file_read_pieces(staging, head->size, compare_piece, &fd) == 0 &&
           (arrival->staged == head->size ||
            file_read_pieces(fd, head->size, compare_piece, &staging) == 0);
}

static int begin_writing(const struct arrival *arrival)
{
    return arrival->tree == TREE_WORKSPACE ? far_steps_begin(arrival->sync->steps) : 0;
}

static void note_conflict(const struct arrival *arrival, const char *path, const char *remark)
{
    AUTO(mem) char *shown = xformat("%s%s", arrival->tree == TREE_HOME ? "~/" : "", path);
    named_files_add(&arrival->sync->conflicts, shown, remark);
}

static int set_aside(const struct arrival *arrival, int dir, const char *path)
{
    AUTO(mem) char *aside = NULL;
    TRY(begin_writing(arrival));
    int r = io_set_aside(dir, path_name(path), "conflict", &aside);
    /* Where --writable allows the file and not the second name, the far side has to keep its own.
     */
    TRY(r == -EACCES ? fail_bare(EEXIST) : r);
    AUTO(mem) char *remark = xformat("what was here is now %s", aside);
    /* git rewrites its index whenever it looks. */
    if (!text_ends(path, ".git/index"))
        note_conflict(arrival, path, remark);
    return 0;
}

/* A file or a link that stands where the far side has a directory gives way. */
static int make_parents(const struct arrival *arrival, int root)
{
    const char *path = arrival->head->path;
    AUTO(fd) int at = io_open(root, "", O_PATH | O_DIRECTORY, 0);
    TRY(begin_writing(arrival));
    for (const char *slash = path; at >= 0 && (slash = strchr(slash + 1, '/'));) {
        AUTO(mem) char *parent = xmemdup(path, slash - path);
        AUTO(fd) int above = fd_take(&at);
        at = io_open(above, path_name(parent), O_PATH | O_DIRECTORY, 0);
        if (at == -ENOTDIR || at == -ELOOP)
            TRY(set_aside(arrival, above, parent));
        if (at < 0)
            at = io_make_dirs_beneath(above, path_name(parent), 0755);
    }
    return fd_take(&at);
}

static int look(struct arrival *arrival)
{
    int root = arrival->sync->trees[arrival->tree].root;
    int r = arrival->dir = io_open_parent(root, arrival->head->path, &arrival->name);
    arrival->name = path_name(arrival->head->path);
    if (r == -ENOENT || r == -ENOTDIR || r == -ELOOP)
        return arrival->head->mode ? (arrival->dir = make_parents(arrival, root)) : 0;
    TRY(r);
    r = io_stat(arrival->dir, arrival->name, &arrival->st, 0, &arrival->target);
    if (r < 0)
        arrival->st = (struct stat){ 0 };
    return r == -ENOENT ? 0 : r;
}

static int write_piece(void *context, uint64_t offset, const char *data, size_t len)
{
    return io_pwrite(*(int *)context, data, len, (off_t)offset);
}

static int set_attributes(const struct arrival *arrival, const char *name)
{
    const struct file_head *head = arrival->head;
    if (!S_ISLNK(head->mode) && (arrival->st.st_mode & 07777) != file_permissions(head->mode))
        TRY(io_chmod(arrival->dir, name, file_permissions(head->mode)));
    if (S_ISREG(head->mode) &&
        utimensat(arrival->dir, name, (struct timespec[]){ head->mtime, head->mtime },
                  AT_SYMLINK_NOFOLLOW) < 0)
        return fail_bare(errno);
    return 0;
}

static int create(struct arrival *arrival, const char *name)
{
    const struct file_head *head = arrival->head;
    mode_t mode = file_permissions(head->mode);
    arrival->st.st_mode = mode & ~process_umask();
    if (S_ISLNK(head->mode))
        return symlinkat(head->target, arrival->dir, name) < 0 ? fail_bare(errno) : 0;
    if (S_ISDIR(head->mode))
        return mkdirat(arrival->dir, name, mode) < 0 ? fail_bare(errno)
                                                     : set_attributes(arrival, name);
    AUTO(fd) int fd = io_open(arrival->dir, name, O_WRONLY | O_CREAT | O_EXCL, mode);
    TRY(fd);
    int r = file_read_pieces(arrival->sync->staging, head->size, write_piece, &fd);
    if (r >= 0 && arrival->staged < head->size && ftruncate(fd, (off_t)head->size) < 0)
        r = fail_bare(errno);
    if (r >= 0)
        r = set_attributes(arrival, name);
    if (r < 0)
        unlinkat(arrival->dir, name, 0);
    return r;
}

static int remove_entry(const struct arrival *arrival)
{
    int flags = S_ISDIR(arrival->st.st_mode) ? AT_REMOVEDIR : 0;
    return arrival->st.st_mode && unlinkat(arrival->dir, arrival->name, flags) < 0
               ? fail_bare(errno)
               : 0;
}

/* A large file takes a while, in which someone here may have written the old one. */
static int move_in(struct arrival *arrival, const char *temporary, uint64_t old)
{
    struct stat st;
    if (fstatat(arrival->dir, arrival->name, &st, AT_SYMLINK_NOFOLLOW) == 0 &&
        file_stamp_of(&st) != old)
        TRY(set_aside(arrival, arrival->dir, arrival->head->path));
    return renameat(arrival->dir, temporary, arrival->dir, arrival->name) < 0 ? fail_bare(errno)
                                                                              : 0;
}

static int replace(struct arrival *arrival)
{
    const struct file_head *head = arrival->head;
    bool in_place = arrival->sync->writes_in_place && !path_inside_git(head->path);
    if ((in_place || arrival->used > FILE_PIECE) && arrival->used + BLOCK > free_room(arrival->dir))
        return fail_bare(arrival->sync->quota ? EDQUOT : ENOSPC);
    if (in_place || !arrival->st.st_mode || S_ISDIR(arrival->st.st_mode) || S_ISDIR(head->mode)) {
        int r = remove_entry(arrival);
        TRY(r == -ENOTEMPTY ? set_aside(arrival, arrival->dir, head->path) : r);
        return create(arrival, arrival->name);
    }
    AUTO(mem) char *temporary = xformat(INCOMING_NAME "-%d", getpid());
    uint64_t old = file_stamp_of(&arrival->st);
    TRY(create(arrival, temporary));
    int r = move_in(arrival, temporary, old);
    if (r < 0)
        unlinkat(arrival->dir, temporary, 0);
    return r;
}

/* What stays is sent again. */
static int take_deletion(struct arrival *arrival, bool is_changed)
{
    bool is_dir = S_ISDIR(arrival->st.st_mode);
    if (!arrival->st.st_mode)
        return 0;
    if (arrival->tree == TREE_WORKSPACE)
        map_put(&arrival->sync->pending, arrival->head->path, NULL);
    if (is_changed && !is_dir) {
        note_conflict(arrival, arrival->head->path, "deleted there, and kept here");
        return 0;
    }
    TRY(begin_writing(arrival));
    int r = remove_entry(arrival);
    arrival->sync->written += r == 0;
    return r == -ENOTEMPTY ? 0 : r;
}

static int take_file(struct arrival *arrival, bool is_changed)
{
    const struct file_head *head = arrival->head;
    bool is_same = has_same_contents(arrival);
    bool same_mode = file_permissions(arrival->st.st_mode) == file_permissions(head->mode);
    if (is_same && same_mode && (is_changed || !S_ISREG(head->mode)))
        return 0;
    TRY(begin_writing(arrival));
    arrival->has_written = true;
    if (is_same)
        return set_attributes(arrival, arrival->name);
    if (is_changed && arrival->st.st_mode) {
        TRY(set_aside(arrival, arrival->dir, head->path));
        arrival->st.st_mode = 0;
    }
    return replace(arrival);
}

/* New times alone are no change: a comparison of views passes over them, and so they are not sent.
 */
static bool has_changed_here(const struct arrival *arrival)
{
    const struct file_sync *sync = arrival->sync;
    const struct file_head *head = arrival->head;
    const uint64_t *sent = map_get(&sync->trees[arrival->tree].versions, head->path);
    uint64_t stamp = file_stamp_of(&arrival->st);
    struct attr compared;
    if (stamp == head->version)
        return false;
    return arrival->tree != TREE_WORKSPACE || !sync->compared || !sent || *sent != head->version ||
           *sent == STAMP_UNKNOWN || view_probe(sync->compared, head->path, &compared) < 0 ||
           file_stamp(compared.mode, compared.size, compared.mtime, compared.ctime) != stamp;
}

int file_sync_arrive(struct file_sync *sync, enum file_tree tree, const struct file_head *head,
                     uint64_t *version)
{
    AUTO(arrival) struct arrival arrival = { sync, tree, head, .dir = -1 };
    *version = 0;
    TRY(S_ISREG(head->mode) ? stage(&arrival) : 0);
    TRY(look(&arrival));
    bool is_changed = has_changed_here(&arrival);
    if (!head->mode)
        return take_deletion(&arrival, is_changed);
    uint64_t seen = file_stamp_of(&arrival.st);
    TRY(take_file(&arrival, is_changed));
    sync->written += arrival.has_written;
    struct stat st;
    if (!arrival.has_written)
        *version = seen;
    else if (fstatat(arrival.dir, arrival.name, &st, AT_SYMLINK_NOFOLLOW) == 0 &&
             (!S_ISREG(head->mode) || (st.st_mtim.tv_sec == head->mtime.tv_sec &&
                                       st.st_mtim.tv_nsec == head->mtime.tv_nsec)))
        *version = file_stamp_of(&st);
    else
        *version = STAMP_UNKNOWN;
    return 0;
}
