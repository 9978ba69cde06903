#include "sync/gitdir/write.h"

#include <stdio.h>

#include "sync/gitdir/gitdir.h"
#include "util/error.h"
#include "util/io.h"
#include "util/text.h"

static int make_parents(int mount, const char *path, const char **name)
{
    AUTO(fd) int dir = io_open(mount, "", O_RDONLY | O_DIRECTORY, 0);
    for (const char *slash; dir >= 0 && (slash = strchr(path, '/')); path = slash + 1) {
        AUTO(mem) char *part = xmemdup(path, slash - path);
        AUTO(fd) int parent = fd_take(&dir);
        if (mkdirat(parent, part, 0777) < 0 && errno != EEXIST)
            return fail_bare(errno);
        dir = io_open(parent, part, O_RDONLY | O_DIRECTORY, 0);
    }
    *name = path;
    return fd_take(&dir);
}

static int is_unchanged(const struct gitdir_writer *writer, const char *path)
{
    AUTO(buf) struct buf then = { 0 };
    AUTO(buf) struct buf now = { 0 };
    int had = gitdir_file(writer->before, "", path, GITDIR_FILE_MAX, &then);
    if (had < 0 && had != -ENOENT)
        return had;
    int has = gitdir_file(writer->live, "", path, GITDIR_FILE_MAX, &now);
    return had == has && buf_equal(&then, &now);
}

int gitdir_lock_take(const struct gitdir_writer *writer, const char *path, struct gitdir_lock *out)
{
    const char *name = path;
    AUTO(fd) int dir = make_parents(writer->mount, path, &name);
    if (dir < 0)
        return fail_cause(dir, "cannot reach %s in the workspace", path);
    AUTO(mem) char *lock = xformat("%s.lock", name);
    int fd = io_open(dir, lock, O_WRONLY | O_CREAT | O_EXCL, 0666);
    if (fd == -EEXIST)
        return fail(EAGAIN, "%s.lock shows that git is at work there", path);
    if (fd < 0)
        return fail_cause(fd, "cannot write %s.lock in the workspace", path);
    *out = (struct gitdir_lock){ fd_take(&dir), fd, TAKE(lock) };
    int r = is_unchanged(writer, path);
    return r ? MIN(r, 0) : fail(EAGAIN, "%s changed meanwhile", path);
}

int gitdir_lock_commit(struct gitdir_lock *lock, const struct buf *bytes)
{
    AUTO(mem) char *name = xmemdup(lock->name, strlen(lock->name) - strlen(".lock"));
    int r = bytes ? io_write(lock->fd, buf_text(bytes), bytes->len) : 0;
    if (close(fd_take(&lock->fd)) < 0 && r == 0)
        r = fail_bare(errno);
    if (r == 0 && !bytes && unlinkat(lock->dir, name, 0) < 0 && errno != ENOENT)
        r = fail_bare(errno);
    if (r == 0 && bytes && renameat(lock->dir, lock->name, lock->dir, name) < 0)
        r = fail_bare(errno);
    if (r < 0 || !bytes)
        unlinkat(lock->dir, lock->name, 0);
    close(lock->dir);
    free(TAKE(lock->name));
    return r < 0 ? fail_cause(r, "cannot write %s in the workspace's .git", name) : 0;
}

void gitdir_lock_drop(struct gitdir_lock *lock)
{
    if (!lock->name)
        return;
    unlinkat(lock->dir, lock->name, 0);
    fd_drop(&lock->fd);
    close(lock->dir);
    free(TAKE(lock->name));
}

int gitdir_write_file(const struct gitdir_writer *writer, const char *path, const struct buf *bytes)
{
    AUTO(gitdir_lock) struct gitdir_lock lock = { 0 };
    TRY(gitdir_lock_take(writer, path, &lock));
    return gitdir_lock_commit(&lock, bytes);
}

int gitdir_write_graft(const struct gitdir_writer *writer, const char *path, struct view *source)
{
    const char *name = path;
    AUTO(fd) int dir = make_parents(writer->mount, path, &name);
    int r = dir < 0 ? dir : mkdirat(dir, name, 0777) < 0 ? fail_bare(errno) : 0;
    if (r < 0)
        return fail_cause(r, "cannot make %s in the workspace", path);
    return view_graft(writer->live, path, source, path);
}
