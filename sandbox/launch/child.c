#include "sandbox/launch/child.h"

#include <limits.h>
#include <linux/nsfs.h>
#include <sched.h>
#include <signal.h>
#include <stdio.h>
#include <sys/ioctl.h>

#include "sandbox/guest/channel.h"
#include "util/error.h"
#include "util/io.h"
#include "util/text.h"

int child_enter_network(int network)
{
    AUTO(fd) int owner = ioctl(network, NS_GET_USERNS);
    if (owner < 0 || setns(owner, CLONE_NEWUSER) < 0 || setns(network, CLONE_NEWNET) < 0)
        return fail_bare(errno);
    return 0;
}

static int place_descriptors(const struct child_spec *spec)
{
    int aside[CHILD_FDS_MAX];
    for (size_t i = 0; i < spec->fd_count; i++) {
        int fd = spec->fds[i] < 0 ? open("/dev/null", O_RDWR | O_CLOEXEC) : spec->fds[i];
        if (fd < 0 || (aside[i] = fcntl(fd, F_DUPFD_CLOEXEC, CHILD_FDS_MAX)) < 0)
            return fail_bare(errno);
    }
    for (size_t i = 0; i < spec->fd_count; i++)
        if (dup2(aside[i], (int)i) < 0)
            return fail_bare(errno);
    return close_range(spec->fd_count, UINT_MAX, CLOSE_RANGE_CLOEXEC) < 0 ? fail_bare(errno) : 0;
}

/* Other threads may have held locks at the fork, so this only makes system calls. */
static int become(const struct child_spec *spec)
{
    if (spec->network)
        TRY(child_enter_network(*spec->network));
    TRY(place_descriptors(spec));
    if (chdir("/") < 0 || (spec->new_session && setsid() < 0))
        return fail_bare(errno);
    sigprocmask(SIG_SETMASK, &(sigset_t){ 0 }, NULL);
    execve(spec->path, spec->argv, spec->env);
    return fail_bare(errno);
}

int child_start(const struct child_spec *spec, struct process *child)
{
    assert(spec->fd_count <= CHILD_FDS_MAX);
    int ends[2];
    if (pipe2(ends, O_CLOEXEC) < 0)
        return fail_cause(errno, "cannot make a pipe");
    AUTO(fd) int outcome = ends[0];
    pid_t pid = _Fork();
    if (pid == 0) {
        /* In a process with threads, so high a descriptor would wait 10 ms for a larger table. */
        int report = fcntl(ends[1], F_DUPFD_CLOEXEC, CHILD_FDS_MAX);
        int r = report < 0 ? fail_bare(errno) : become(spec);
        io_write(report < 0 ? ends[1] : report, &r, sizeof r);
        _exit(EXIT_FAILURE);
    }
    int r = pid < 0 ? fail_bare(errno) : 0;
    close(ends[1]);
    *child = (struct process){ MAX(pid, 0), -1, -1, -1 };
    if (pid > 0 && io_read(outcome, &r, sizeof r) == 0)
        return 0;
    process_drop(child);
    return fail_cause(r, "cannot run %s%s", spec->path,
                      spec->network ? " in the workspace's network" : "");
}

static int keep_only(const int *keep, size_t count)
{
    int null = open("/dev/null", O_RDWR);
    if (null < 0 || dup2(null, STDIN_FILENO) < 0 || dup2(null, STDOUT_FILENO) < 0)
        return fail_bare(errno);
    for (unsigned from = STDERR_FILENO + 1;;) {
        unsigned next = UINT_MAX;
        for (size_t i = 0; i < count; i++)
            if ((unsigned)keep[i] >= from)
                next = MIN(next, (unsigned)keep[i]);
        if (next > from && close_range(from, next - 1, 0) < 0)
            return fail_bare(errno);
        if (next == UINT_MAX)
            return 0;
        from = next + 1;
    }
}

int child_helper(const int *listeners, size_t count, int other, struct process *child)
{
    int ends[2];
    TRY(channel_pair(ends));
    AUTO(fd) int ours = ends[0], theirs = ends[1];
    fflush(stdout);
    pid_t pid = fork();
    if (pid < 0)
        return fail_cause(errno, "cannot start a process");
    *child = (struct process){ pid, fd_take(pid ? &ours : &theirs), -1, -1 };
    if (pid)
        return 0;
    close(fd_take(&ours));
    AUTO(mem) int *keep = xcalloc(count + 2, sizeof *keep);
    for (size_t i = 0; i < count; i++)
        keep[i] = listeners[i];
    keep[count] = other;
    keep[count + 1] = child->in;
    if (keep_only(keep, count + 2) < 0)
        _exit(EXIT_FAILURE);
    return 0;
}

int child_own_path(char **out)
{
    static const char replaced[] = " (deleted)";
    char path[PATH_MAX];
    ssize_t len = readlink("/proc/self/exe", path, sizeof path - 1);
    if (len < 0)
        return fail_cause(errno, "cannot read /proc/self/exe");
    path[len] = '\0';
    if (text_ends(path, replaced))
        path[len - strlen(replaced)] = '\0';
    *out = xstrdup(path);
    return 0;
}
