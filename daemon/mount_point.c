#include "daemon/mount_point.h"

#include "util/error.h"
#include "util/io.h"
#include "util/text.h"

static int open_directory(const char *path)
{
    int dir = open(path, O_RDONLY | O_DIRECTORY | O_CLOEXEC);
    return dir < 0 ? fail_bare(errno) : dir;
}

/* Returns whether it was. */
static bool set_writable(int dir, bool writable)
{
    struct stat st;
    if (dir < 0 || fstat(dir, &st) < 0)
        return true;
    fchmod(dir, (st.st_mode & ALLPERMS & ~S_IWUSR) | (writable ? S_IWUSR : 0));
    return st.st_mode & S_IWUSR;
}

int mount_point_open(const char *path, enum strays strays, char **aside)
{
    AUTO(strings) struct strings names = { 0 };
    TRY(io_make_dirs(AT_FDCWD, path, 0700));
    TRY(io_list(AT_FDCWD, path, &names));
    AUTO(fd) int dir = open_directory(path);
    TRY(dir);
    bool was_writable = set_writable(dir, true);
    if (!names.count)
        return fd_take(&dir);
    if (strays == STRAYS_REFUSE || (strays == STRAYS_IF_GUARDED && was_writable) ||
        io_set_aside(AT_FDCWD, path, "moved", aside) < 0) {
        set_writable(dir, was_writable);
        return fail_bare(ENOTEMPTY);
    }
    struct stat st;
    if (fstat(dir, &st) < 0 || mkdir(path, 0700) < 0 || chmod(path, st.st_mode & ALLPERMS) < 0)
        return fail_bare(errno);
    return open_directory(path);
}

void mount_point_guard(int dir)
{
    set_writable(dir, false);
}

void mount_point_leave(const char *path, bool renew)
{
    KEEP_ERROR;
    if (renew && rmdir(path) == 0 && mkdir(path, 0500) == 0)
        return;
    AUTO(fd) int dir = open_directory(path);
    mount_point_guard(dir);
}

void mount_point_give_up(const char *path, bool remove)
{
    KEEP_ERROR;
    if (remove && rmdir(path) == 0)
        return;
    AUTO(fd) int dir = open_directory(path);
    set_writable(dir, true);
}
