/* The LFS objects of a set. Those behind a withheld pointer are never reached from here. */
#include <stdio.h>
#include <sys/sendfile.h>

#include "sync/git/objects.h"
#include "sync/history/build.h"
#include "util/error.h"
#include "util/io.h"

static int copy_object(const char *from, int dir, const char *to)
{
    AUTO(fd) int source = open(from, O_RDONLY | O_CLOEXEC);
    if (source < 0)
        return fail_bare(errno);
    AUTO(fd) int copy = io_open(dir, "lfs/tmp", O_WRONLY | O_CREAT | O_TRUNC, 0600);
    TRY(copy);
    ssize_t sent;
    do
        sent = sendfile(copy, source, NULL, 1 << 30);
    while (sent > 0);
    return sent < 0 || fsync(copy) < 0 || renameat(dir, "lfs/tmp", dir, to) < 0 ? fail_bare(errno)
                                                                                : 0;
}

static int keep_object(void *context, UNUSED size_t index, int64_t size, const char *data)
{
    struct pack_build *build = context;
    struct oid oid;
    if (!data || !lfs_parse(data, size, &oid))
        return 0;
    AUTO(mem) char *from = lfs_path(build->lfs, &oid);
    AUTO(mem) char *to = path_join("lfs", oid.hex);
    int dir = build->pack_repo->dir, r = 0;
    /* git-lfs never changes an object in place. */
    if (faccessat(dir, to, F_OK, 0) < 0 && linkat(AT_FDCWD, from, dir, to, AT_SYMLINK_FOLLOW) < 0)
        r = copy_object(from, dir, to);
    if (r == 0)
        strings_add(&build->set->lfs, oid.hex);
    return r < 0 && r != -ENOENT ? fail_cause(r, "cannot copy the LFS object %s", from) : 0;
}

int pack_build_lfs(struct pack_build *build, const struct buf *ids)
{
    TRY(objects_each(&build->pack_repo->repo, ids, LFS_POINTER_MAX, keep_object, build));
    strings_sort(&build->set->lfs);
    AUTO(fd) int dir = io_open(build->pack_repo->dir, "lfs", O_RDONLY | O_DIRECTORY, 0);
    if (dir < 0 || fsync(dir) < 0)
        return fail_cause(dir < 0 ? dir : errno, "cannot save the LFS objects");
    return 0;
}
