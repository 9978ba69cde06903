#include "util/tempdir.h"

#include "client/view_ops.h"
#include "util/error.h"
#include "util/io.h"
#include "util/text.h"

int tempdir_make(const struct repo *repo, struct tempdir *out)
{
    AUTO(mem) char *path = path_join(repo->store, "scratch-XXXXXX");
    if (!mkdtemp(path))
        return fail_cause(errno, "cannot make a directory in %s", repo->store);
    out->path = TAKE(path);
    out->fd = open(out->path, O_RDONLY | O_DIRECTORY | O_CLOEXEC);
    return out->fd < 0 ? fail_cause(errno, "cannot open %s", out->path) : 0;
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
        return symlinkat(buf_text(bytes), dir, name) < 0 ? -errno : 0;
    AUTO(fd) int fd = io_open(dir, name, O_WRONLY | O_CREAT | O_EXCL, (mode & S_IXUSR) | 0600);
    TRY(fd);
    TRY(io_write(fd, bytes->data, bytes->len));
    return close(fd_take(&fd)) < 0 ? -errno : 0;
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
    fd_drop(&tempdir->fd);
    io_remove_tree(AT_FDCWD, tempdir->path);
    free(tempdir->path);
}
