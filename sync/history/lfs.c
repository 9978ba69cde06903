/* The LFS objects of a set. Those behind a withheld pointer are never reached from here. */
#include <stdio.h>
#include <sys/sendfile.h>

#include "sync/git/stream.h"
#include "sync/history/build.h"
#include "sync/scan/stamps.h"
#include "util/error.h"
#include "util/io.h"

enum {
    POINTER_MAX = 1024,
    LFS_OID_LEN = 64,
};

bool lfs_parse_pointer(const char *data, size_t len, struct buf *oid)
{
    static const char label[] = "\noid sha256:";
    if (len > POINTER_MAX || !text_starts(data, "version https://"))
        return false;
    const char *at = strstr(data, label);
    if (!at || strspn(at + strlen(label), "0123456789abcdef") != LFS_OID_LEN)
        return false;
    buf_add(oid, at + strlen(label), LFS_OID_LEN);
    return true;
}

char *lfs_source_path(const struct pack_build *build, const char *oid)
{
    const char *objects = buf_text(&build->source);
    return xformat("%.*slfs/objects/%.2s/%.2s/%s", (int)(path_name(objects) - objects), objects,
                   oid, oid + 2, oid);
}

uint64_t lfs_stamp(const char *common_dir)
{
    AUTO(mem) char *path = path_join(common_dir, "lfs/objects");
    AUTO(strings) struct strings names = { 0 };
    AUTO(stamps) struct stamps stamps = { 0 };
    uint64_t sum = 0;
    io_list(AT_FDCWD, path, &names); /* most repositories have none */
    VEC_EACH (name, &names)
        sum += stamps_add(&stamps, path, *name);
    return sum;
}

static int copy_object(const char *from, int dir, const char *to)
{
    AUTO(fd) int source = open(from, O_RDONLY | O_CLOEXEC);
    if (source < 0)
        return -errno;
    AUTO(fd) int copy = io_open(dir, "lfs/tmp", O_WRONLY | O_CREAT | O_TRUNC, 0600);
    TRY(copy);
    ssize_t sent;
    do
        sent = sendfile(copy, source, NULL, 1 << 30);
    while (sent > 0);
    return sent < 0 || fsync(copy) < 0 || renameat(dir, "lfs/tmp", dir, to) < 0 ? -errno : 0;
}

static int keep_object(void *context, UNUSED size_t index, int64_t size, const char *data)
{
    struct pack_build *build = context;
    AUTO(buf) struct buf oid = { 0 };
    if (!data || !lfs_parse_pointer(data, size, &oid))
        return 0;
    AUTO(mem) char *from = lfs_source_path(build, oid.data);
    AUTO(mem) char *to = path_join("lfs", oid.data);
    int dir = build->pack_repo->dir, r = 0;
    /* git-lfs never changes an object in place. */
    if (faccessat(dir, to, F_OK, 0) < 0 && linkat(AT_FDCWD, from, dir, to, AT_SYMLINK_FOLLOW) < 0)
        r = copy_object(from, dir, to);
    if (r == 0)
        strings_add(&build->set->lfs, oid.data);
    return r < 0 && r != -ENOENT ? fail_cause(r, "cannot copy the LFS object %s", from) : 0;
}

int pack_build_lfs(struct pack_build *build, const struct buf *ids)
{
    TRY(git_each_blob(&build->pack_repo->repo, build->set->spec.id_len, ids, POINTER_MAX,
                      keep_object, build));
    strings_sort(&build->set->lfs);
    AUTO(fd) int dir = io_open(build->pack_repo->dir, "lfs", O_RDONLY | O_DIRECTORY, 0);
    if (dir < 0 || fsync(dir) < 0)
        return fail_cause(dir < 0 ? dir : errno, "cannot save the LFS objects");
    return 0;
}
