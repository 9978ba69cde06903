#include "fs/device.h"

#include <sys/mount.h>
#include <sys/socket.h>
#include <sys/statvfs.h>

#include "util/error.h"
#include "util/frame.h"
#include "util/io.h"
#include "util/mounts.h"
#include "util/process.h"

#define DEVICE "/dev/fuse"
#define HELPER "fusermount3"

static int open_device(void)
{
    int fd = open(DEVICE, O_RDWR | O_CLOEXEC);
    if (fd >= 0)
        return fd;
    if (errno == ENOENT || errno == ENODEV || errno == ENXIO)
        return fail(ENODEV, "this machine has no " DEVICE "; run 'sudo modprobe fuse', or start "
                            "the container with '--device " DEVICE " --cap-add SYS_ADMIN'");
    return fail(errno,
                "cannot open " DEVICE ": %s; run 'sudo chmod 666 " DEVICE "', as most systems do",
                strerror(errno));
}

static bool has_helper(void)
{
    AUTO(mem) char *helper = process_find(HELPER);
    return helper != NULL;
}

int device_check(void)
{
    AUTO(fd) int device = open_device();
    TRY(device);
    if (geteuid() != 0 && !has_helper())
        return fail(ENOENT, "cannot find " HELPER " in PATH; install the package fuse3");
    return 0;
}

static int mount_as_root(const char *path, const char *source, bool read_only)
{
    AUTO(fd) int device = open_device();
    TRY(device);
    AUTO(mem)
    char *data = xformat("fd=%d,rootmode=%o,user_id=%u,group_id=%u,default_permissions", device,
                         S_IFDIR, getuid(), getgid());
    unsigned long flags = MS_NOSUID | MS_NODEV | MS_NOATIME | (read_only ? MS_RDONLY : 0);
    if (mount(source, path, MOUNT_TYPE, flags, data) == 0)
        return fd_take(&device);
    bool denied = errno == EPERM || errno == EACCES;
    return fail(errno, "cannot mount at %s: %s%s", path, strerror(errno),
                denied ? "; a container needs '--cap-add SYS_ADMIN', and perhaps "
                         "'--security-opt apparmor=unconfined'"
                       : "");
}

/* Returns the exit status. */
static int run_tool(const char *const *argv, int in, struct buf *complaint)
{
    AUTO(strings) struct strings env = { 0 };
    env_copy(&env, NULL);
    env_set(&env, "LC_ALL", "C");
    env_set(&env, "_FUSE_COMMFD", "0");
    AUTO(process) struct process child = { 0 };
    TRY(process_start(&(struct process_spec){ argv, env.items }, in, PROCESS_NULL, PROCESS_PIPE,
                      &child));
    TRY(io_read_all(child.err, 1 << 16, complaint));
    buf_chomp(complaint);
    return process_wait(&child);
}

/* libfuse would do this too, but it forks the whole daemon and prints the cause of a failure. */
static int mount_as_user(const char *path, const char *source, bool read_only)
{
    TRY(device_check());
    int ends[2];
    if (socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends) < 0)
        return fail_cause(errno, "cannot mount at %s", path);
    AUTO(fd) int ours = ends[0];
    AUTO(fd) int theirs = ends[1];
    AUTO(buf) struct buf complaint = { 0 };
    AUTO(mem)
    char *options = xformat("%s,nosuid,nodev,noatime,default_permissions,subtype=wsfs,fsname=%s",
                            read_only ? "ro" : "rw", source);
    TRY(run_tool((const char *[]){ HELPER, "-o", options, "--", path, NULL }, theirs, &complaint));
    shutdown(theirs, SHUT_WR); /* so that a helper that sent nothing is not waited for */
    AUTO(buf) struct buf byte = { 0 };
    struct enclosures sent = { 0 };
    if (socket_receive(ours, &byte, 1, &sent) < 0 || !sent.fd_count)
        return fail(EPERM, "cannot mount at %s: %s; see 'wsfs doctor'", path,
                    complaint.len ? complaint.data : HELPER " failed");
    return sent.fds[0];
}

int device_mount(const char *path, const char *worktree, bool read_only)
{
    AUTO(mem) char *source = mount_source(worktree);
    return geteuid() == 0 ? mount_as_root(path, source, read_only)
                          : mount_as_user(path, source, read_only);
}

int device_unmount(const char *path, bool lazy)
{
    AUTO(buf) struct buf complaint = { 0 };
    bool helper = geteuid() != 0 || has_helper();
    const char *with_helper[] = { HELPER, lazy ? "-uz" : "-u", "--", path, NULL };
    const char *without[] = { "umount", lazy ? "-icl" : "-ic", "--", path, NULL };
    int status = run_tool(helper ? with_helper : without, PROCESS_NULL, &complaint);
    if (status <= 0)
        return status;
    const char *cause = strrchr(buf_text(&complaint), ':');
    if (cause && strstr(cause, "busy"))
        return fail(EBUSY, "%s is in use", path);
    return fail(EIO, "cannot unmount %s: %s", path, buf_text(&complaint));
}

bool device_clear_if_dead(const char *path)
{
    struct statvfs fs;
    return statvfs(path, &fs) < 0 && (errno == ENOTCONN || errno == ECONNABORTED) &&
           device_unmount(path, true) == 0;
}
