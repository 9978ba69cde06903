/* Preloaded into a daemon, and so into its successors, this kills each at a chosen point. Files in
 * the directory $DYING choose:
 *   before, after  around the third answer of its life: to the first new request, since INIT and
 *                  the request that was under way come first
 *   poison         as it stores bytes that start with "poison"
 * A successor whose program lies in a directory "doomed" dies as it starts. While there is a file
 * "failing", fdatasync fails; otherwise it names its file in synced-PID. */
#include <errno.h>
#include <limits.h>
#include <linux/fuse.h>
#include <signal.h>
#include <stdatomic.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <sys/sysmacros.h>
#include <sys/uio.h>
#include <unistd.h>

static bool is_chosen(const char *name)
{
    char path[PATH_MAX];
    int cause = errno;
    snprintf(path, sizeof path, "%s/%s", getenv("DYING"), name);
    bool exists = access(path, F_OK) == 0;
    errno = cause;
    return exists;
}

static void die_if(const char *name)
{
    if (is_chosen(name))
        kill(getpid(), SIGKILL);
}

static bool is_answer(int fd, const struct iovec *parts)
{
    struct stat st;
    return fstat(fd, &st) == 0 && st.st_rdev == makedev(10, 229) &&
           ((const struct fuse_out_header *)parts->iov_base)->unique;
}

// NOLINTBEGIN(readability-inconsistent-declaration-parameter-name): glibc's names are reserved
ssize_t writev(int fd, const struct iovec *parts, int count)
{
    static atomic_uint answers;
    bool is_due = is_answer(fd, parts) && ++answers >= 3;
    if (is_due)
        die_if("before");
    ssize_t n = syscall(SYS_writev, fd, parts, count);
    if (is_due)
        die_if("after");
    return n;
}

ssize_t pwrite64(int fd, const void *data, size_t len, off64_t offset)
{
    if (len >= strlen("poison") && memcmp(data, "poison", strlen("poison")) == 0)
        die_if("poison");
    return syscall(SYS_pwrite64, fd, data, len, offset);
}

int fdatasync(int fd)
{
    char path[PATH_MAX], file[PATH_MAX] = "";
    if (is_chosen("failing")) {
        errno = EIO;
        return -1;
    }
    snprintf(path, sizeof path, "/proc/self/fd/%d", fd);
    ssize_t len = readlink(path, file, sizeof file - 1);
    snprintf(path, sizeof path, "%s/synced-%d", getenv("DYING"), getpid());
    FILE *list = len > 0 ? fopen(path, "ae") : NULL;
    if (list) {
        fprintf(list, "%s\n", file);
        fclose(list);
    }
    return (int)syscall(SYS_fdatasync, fd);
}
// NOLINTEND(readability-inconsistent-declaration-parameter-name)

__attribute__((constructor)) static void begin(int argc, char **argv)
{
    char program[PATH_MAX] = "";
    if (argc > 1 && strcmp(argv[1], "daemon-successor") == 0 &&
        readlink("/proc/self/exe", program, sizeof program - 1) > 0 && strstr(program, "/doomed/"))
        kill(getpid(), SIGKILL);
}
