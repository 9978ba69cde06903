#include "util/tempdir.h"

#include <sys/file.h>

#include "util/error.h"
#include "util/io.h"
#include "util/text.h"

/* The lock on TEMPDIRS keeps a sweep from seeing a new directory before that is locked itself. */
#define TEMPDIRS "scanning"

int tempdir_make(const char *store, struct tempdir *out)
{
    AUTO(mem) char *parent = path_join(store, TEMPDIRS);
    AUTO(mem) char *path = path_join(parent, "XXXXXX");
    int r = io_make_dirs(AT_FDCWD, parent, 0700);
    AUTO(fd) int all = open(parent, O_RDONLY | O_DIRECTORY | O_CLOEXEC);
    if (all < 0 || flock(all, LOCK_SH) < 0 || !mkdtemp(path))
        return fail_cause(r < 0 ? r : errno, "cannot make a directory in %s", parent);
    out->fd = open(path, O_RDONLY | O_DIRECTORY | O_CLOEXEC);
    out->path = TAKE(path);
    return out->fd < 0 || flock(out->fd, LOCK_EX) < 0
               ? fail_cause(errno, "cannot open %s", out->path)
               : 0;
}

static int write_entry(int top, const char *path, uint32_t mode, const struct buf *bytes)
{
    AUTO(mem) char *parents = xstrdup(path);
    if (path_climb(parents) && *parents)
        TRY(io_make_dirs(top, parents, 0700));
    const char *name;
    AUTO(fd) int dir = io_open_parent(top, path, &name);
    TRY(dir);
    if (S_ISLNK(mode))
        return symlinkat(buf_text(bytes), dir, name) < 0 ? fail_bare(errno) : 0;
    AUTO(fd) int fd = io_open(dir, name, O_WRONLY | O_CREAT | O_EXCL, (mode & S_IXUSR) | 0600);
    TRY(fd);
    TRY(io_write(fd, bytes->data, bytes->len));
    return close(fd_take(&fd)) < 0 ? fail_bare(errno) : 0;
}

int tempdir_write(const struct tempdir *tempdir, const char *path, uint32_t mode,
                  const struct buf *bytes)
{
    int r = write_entry(tempdir->fd, path, mode, bytes);
    return r < 0 ? fail_cause(r, "cannot write %s in %s", path, tempdir->path) : 0;
}

void tempdir_drop(struct tempdir *tempdir)
{
    if (!tempdir->path)
        return;
    KEEP_ERROR;
    io_remove_tree(AT_FDCWD, tempdir->path); /* or else a sweep does */
    fd_drop(&tempdir->fd);
    free(TAKE(tempdir->path));
}

void tempdir_sweep(int store)
{
    AUTO(fd) int all = io_open(store, TEMPDIRS, O_RDONLY | O_DIRECTORY, 0);
    AUTO(strings) struct strings names = { 0 };
    if (all >= 0 && flock(all, LOCK_EX) == 0)
        io_list(all, "", &names);
    VEC_EACH (name, &names) {
        AUTO(fd) int dir = io_open(all, *name, O_RDONLY | O_DIRECTORY, 0);
        if (dir >= 0 && flock(dir, LOCK_EX | LOCK_NB) == 0)
            io_remove_tree(all, *name);
    }
}
