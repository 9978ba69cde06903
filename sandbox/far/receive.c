/* Writing a file that comes from home. A command may be at work beside it, so a file is replaced in
 * one step, and only if it is as the ledger has it. */
#include <stdio.h>

#include "sandbox/far/mirror.h"
#include "util/error.h"
#include "util/io.h"
#include "util/text.h"

struct arrival {
    struct file_stream *stream;
    const struct file_head *head;
    int dir;
    const char *name;
    uint64_t expected; /* the stamp that is there, if nothing has changed it */
    bool has_read;
};

/* Returns the mode of what is there, or 0. */
static int check_unchanged(const struct arrival *arrival)
{
    struct stat st;
    if (fstatat(arrival->dir, arrival->name, &st, AT_SYMLINK_NOFOLLOW) < 0)
        return errno != ENOENT                            ? fail_bare(errno)
               : arrival->expected && arrival->head->mode ? fail_bare(EBUSY)
                                                          : 0;
    bool both_dirs = S_ISDIR(st.st_mode) && S_ISDIR(arrival->head->mode);
    return both_dirs || file_stamp_of(&st) == arrival->expected ? (int)st.st_mode
                                                                : fail_bare(EBUSY);
}

static int remove_entry(const struct arrival *arrival, int mode)
{
    if (!mode || unlinkat(arrival->dir, arrival->name, S_ISDIR(mode) ? AT_REMOVEDIR : 0) == 0)
        return 0;
    return fail_bare(errno == ENOTEMPTY ? EBUSY : errno);
}

struct filling {
    int fd;
    uint64_t end;
};

static int write_piece(void *context, uint64_t offset, const char *data, size_t len)
{
    struct filling *file = context;
    file->end = offset + len;
    return io_pwrite(file->fd, data, len, (off_t)offset);
}

static int fill(struct arrival *arrival, int fd)
{
    const struct file_head *head = arrival->head;
    struct filling file = { fd };
    arrival->has_read = true;
    int whole = files_get_contents(arrival->stream, head->size, write_piece, &file);
    TRY(whole ?: fail_bare(ECANCELED));
    if ((file.end < head->size && ftruncate(fd, (off_t)head->size) < 0) ||
        futimens(fd, (struct timespec[]){ head->mtime, head->mtime }) < 0)
        return fail_bare(errno);
    return 0;
}

static int create(struct arrival *arrival, const char *name)
{
    const struct file_head *head = arrival->head;
    if (S_ISLNK(head->mode))
        return symlinkat(head->target, arrival->dir, name) < 0 ? fail_bare(errno) : 0;
    AUTO(fd)
    int fd = openat(arrival->dir, name, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC,
                    file_permissions(head->mode));
    if (fd < 0)
        return fail_bare(errno);
    int r = fill(arrival, fd);
    if (r < 0)
        unlinkat(arrival->dir, name, 0);
    return r;
}

static int put_file(struct arrival *arrival)
{
    int dir = arrival->dir;
    if (!arrival->expected && arrival->head->size <= FILE_PIECE) {
        int r = create(arrival, arrival->name);
        return r == -EEXIST ? fail_bare(EBUSY) : r;
    }
    unlinkat(dir, INCOMING_NAME, 0);
    TRY(create(arrival, INCOMING_NAME));
    int r = check_unchanged(arrival);
    if (r > 0 && S_ISDIR(r))
        r = remove_entry(arrival, r);
    if (r >= 0 && renameat(dir, INCOMING_NAME, dir, arrival->name) < 0)
        r = fail_bare(errno);
    if (r < 0)
        unlinkat(dir, INCOMING_NAME, 0);
    return r;
}

static int put(struct arrival *arrival)
{
    uint32_t wanted = arrival->head->mode;
    if (wanted && !S_ISDIR(wanted))
        return put_file(arrival);
    int mode = check_unchanged(arrival);
    TRY(mode);
    if (wanted && S_ISDIR(mode))
        return io_chmod(arrival->dir, arrival->name, file_permissions(wanted));
    TRY(remove_entry(arrival, mode));
    return wanted && mkdirat(arrival->dir, arrival->name, file_permissions(wanted)) < 0
               ? fail_bare(errno)
               : 0;
}

static int open_parent(int root, const struct file_head *head, const char **name)
{
    int dir = io_open_parent(root, head->path, name);
    AUTO(mem) char *parent = dir == -ENOENT && head->mode ? path_parent(head->path) : NULL;
    if (parent)
        dir = io_make_dirs_beneath(root, parent, 0700);
    *name = path_name(head->path);
    return dir == -ENOTDIR || dir == -ELOOP ? fail_bare(head->mode ? EBUSY : ENOENT) : dir;
}

int mirror_receive(struct mirror *mirror, enum file_tree tree, const struct file_head *head)
{
    const struct far_entry *entry = ledger_get(&mirror->ledger, tree, head->path);
    struct arrival arrival = { &mirror->stream, head, .expected = entry ? entry->stamp : 0 };
    AUTO(fd) int dir = arrival.dir = open_parent(mirror->trees[tree].root, head, &arrival.name);
    int r = dir >= 0 ? put(&arrival) : dir == -ENOENT && !head->mode ? 0 : dir;
    if (S_ISREG(head->mode) && !arrival.has_read)
        files_get_contents(&mirror->stream, head->size, NULL, NULL);
    TRY(r);
    struct stat st = { 0 };
    if (head->mode && fstatat(dir, arrival.name, &st, AT_SYMLINK_NOFOLLOW) < 0)
        return fail_bare(errno);
    /* The command may have written it already. */
    bool is_ours = !S_ISREG(head->mode) || st.st_mtim.tv_sec == head->mtime.tv_sec;
    ledger_set(&mirror->ledger, tree, head->path, is_ours ? file_stamp_of(&st) : STAMP_UNKNOWN,
               head->version);
    return 0;
}
