#include "sandbox/guest/init.h"

#include <limits.h>
#include <linux/filter.h>
#include <linux/seccomp.h>
#include <poll.h>
#include <pty.h>
#include <signal.h>
#include <sys/prctl.h>
#include <sys/signalfd.h>
#include <sys/syscall.h>
#include <sys/wait.h>

#include "sandbox/guest/channel.h"
#include "sandbox/guest/order.h"
#include "sandbox/guest/paths.h"
#include "util/error.h"
#include "util/io.h"
#include "util/proc.h"
#include "util/thread.h"

/* How long processes have to end after SIGTERM. `wsfs kill` keeps its own, shorter, time. */
#define GRACE (2 * SECOND)
#define GRACE_WHEN_KILLED (60 * SECOND)

struct init {
    int terminal; /* the pty's slave, or -1 */
    int signals;
    pid_t command;
    int64_t deadline; /* 0 until the sandbox is ending */
};

static int add_terminal(struct init *init, struct message *reply)
{
    int *ends = reply->fds + reply->fd_count;
    if (openpty(&ends[0], &ends[1], NULL, NULL, NULL) < 0)
        return fail_cause(errno, "cannot open a terminal in the sandbox");
    reply->fd_count += 2;
    init->terminal = fcntl(ends[1], F_DUPFD_CLOEXEC, 0);
    if (init->terminal < 0 || ioctl(init->terminal, TIOCSCTTY, 0) < 0)
        return fail_cause(errno, "cannot take the sandbox's terminal");
    return 0;
}

static int install_filter(const struct buf *program)
{
    struct sock_fprog filter = { program->len / sizeof(struct sock_filter), (void *)program->data };
    /* Before Linux 5.16 a filter also turns on a slow mitigation, unless asked not to. */
    if (prctl(PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0) < 0 ||
        syscall(SYS_seccomp, SECCOMP_SET_MODE_FILTER, SECCOMP_FILTER_FLAG_SPEC_ALLOW, &filter) < 0)
        return fail_cause(errno, "cannot install a seccomp filter");
    return 0;
}

static int prepare(struct init *init)
{
    AUTO(message) struct message request = { 0 }, reply = { .type = MESSAGE_PREPARED };
    TRY(channel_expect(CHANNEL_FD, MESSAGE_PREPARE, &request));
    if (request.value)
        TRY(add_terminal(init, &reply));
    TRY(install_filter(&request.body));
    return channel_send(CHANNEL_FD, &reply);
}

static int become_command(const struct init *init, const struct init_order *order, const int *fds)
{
    if (setpgid(0, 0) < 0 || (init->terminal >= 0 && tcsetpgrp(init->terminal, getpid()) < 0))
        return errno;
    for (int i = 0; i <= STDERR_FILENO; i++)
        if (dup2(fds[i], i) < 0)
            return errno;
    for (int number = 1; number < NSIG; number++)
        signal(number, SIG_DFL);
    sigprocmask(SIG_SETMASK, &(sigset_t){ 0 }, NULL);
    environ = order->env.items;
    execvp(order->argv.items[0], order->argv.items);
    return errno;
}

/* Returns 0, or the errno of a command that could not be executed. */
static int start_command(struct init *init, const struct init_order *order, const int *fds)
{
    int ends[2], cause = 0;
    if (pipe2(ends, O_CLOEXEC) < 0 || (init->command = fork()) < 0)
        return fail_cause(errno, "cannot start a process in the sandbox");
    if (init->command == 0) {
        cause = become_command(init, order, fds);
        io_write(ends[1], &cause, sizeof cause);
        _exit(cause == ENOENT ? 127 : 126);
    }
    close(ends[1]);
    io_read(ends[0], &cause, sizeof cause);
    close(ends[0]);
    return cause;
}

static int run(struct init *init)
{
    AUTO(message) struct message request = { 0 };
    AUTO(init_order) struct init_order order = { 0 };
    TRY(channel_expect(CHANNEL_FD, MESSAGE_RUN, &request));
    TRY(request.fd_count == 3 ? init_order_decode(&request.body, &order) : fail_bare(EPROTO));
    /* Whatever the agent has put in the way stays: it is the agent's home. */
    AUTO(fd) int home = open(SANDBOX_HOME, O_PATH | O_CLOEXEC);
    VEC_EACH (dir, &order.home_dirs)
        io_make_dirs(home, *dir, 0700);
    if (chdir(order.dir) < 0)
        return fail(errno, "cannot enter %s in the workspace: %s; start from another directory",
                    order.dir, strerror(errno));
    int cause = start_command(init, &order, request.fds);
    TRY(cause);
    return channel_tell(CHANNEL_FD, MESSAGE_RUNNING, cause);
}

/* On another machine this is no namespace's first process, and has only its descendants. */
static void signal_all(int number)
{
    AUTO(strings) struct strings names = { 0 };
    if (getpid() == 1)
        kill(-1, number);
    else
        io_list(AT_FDCWD, "/proc", &names);
    VEC_EACH (name, &names) {
        pid_t pid = (pid_t)strtol(*name, NULL, 10);
        struct proc_stat stat = { .parent = pid };
        while (stat.parent > 1 && proc_stat(stat.parent, &stat) && stat.parent != getpid())
            continue;
        if (pid != getpid() && stat.parent == getpid())
            kill(pid, number);
    }
}

static void begin_ending(struct init *init, int64_t grace)
{
    if (init->deadline)
        return;
    init->deadline = clock_steady() + grace;
    signal_all(SIGTERM);
    signal_all(SIGCONT);
}

/* Returns whether any process is left. */
static bool reap(struct init *init)
{
    int status;
    pid_t pid;
    while ((pid = waitpid(-1, &status, WNOHANG | WUNTRACED)) > 0) {
        if (pid != init->command)
            continue;
        channel_tell(CHANNEL_FD, WIFSTOPPED(status) ? MESSAGE_STOPPED : MESSAGE_EXITED, status);
        if (!WIFSTOPPED(status)) {
            init->command = 0;
            begin_ending(init, GRACE);
        }
    }
    return pid == 0;
}

/* What a key would have sent goes to the terminal's foreground job, and the rest to the command. */
static void forward(const struct init *init, int number)
{
    bool keyed = number == SIGINT || number == SIGQUIT || number == SIGTSTP;
    pid_t group = keyed && init->terminal >= 0 ? tcgetpgrp(init->terminal) : 0;
    if (group > 1)
        kill(-group, number);
    else if (init->command && kill(-init->command, number) < 0)
        kill(init->command, number);
}

static int obey(struct init *init)
{
    AUTO(message) struct message request = { 0 };
    TRY(channel_receive(CHANNEL_FD, &request));
    if (request.type == MESSAGE_SIGNAL)
        forward(init, request.value);
    else
        begin_ending(init, GRACE);
    return 0;
}

static int watch(struct init *init)
{
    while (reap(init)) {
        int64_t left = init->deadline - clock_steady();
        if (init->deadline && left <= 0)
            break;
        struct pollfd fds[] = { { CHANNEL_FD, POLLIN, 0 }, { init->signals, POLLIN, 0 } };
        if (poll(fds, COUNT(fds), init->deadline ? (int)(left / MILLISECOND) + 1 : -1) < 0 &&
            errno != EINTR)
            return fail_bare(errno);
        if (fds[0].revents)
            TRY(obey(init));
        /* A sender outside the sandbox has no number in it. */
        struct signalfd_siginfo info;
        if (fds[1].revents && read(init->signals, &info, sizeof info) > 0 &&
            info.ssi_signo == SIGTERM && info.ssi_pid == 0)
            begin_ending(init, GRACE_WHEN_KILLED);
    }
    return 0;
}

static int serve(void)
{
    struct init init = { .terminal = -1 };
    sigset_t handled;
    sigemptyset(&handled);
    sigaddset(&handled, SIGCHLD);
    sigaddset(&handled, SIGTERM);
    sigaddset(&handled, SIGTTOU);
    /* Not dumpable: the command cannot trace this process, or take its channel. */
    if (prctl(PR_SET_DUMPABLE, 0) < 0 || prctl(PR_SET_CHILD_SUBREAPER, 1) < 0 ||
        close_range(CHANNEL_FD, UINT_MAX, CLOSE_RANGE_CLOEXEC) < 0 ||
        sigprocmask(SIG_BLOCK, &handled, NULL) < 0 ||
        (init.signals = signalfd(-1, &handled, SFD_CLOEXEC)) < 0)
        return fail_cause(errno, "cannot set up the sandbox's first process");
    TRY(prepare(&init));
    TRY(run(&init));
    return watch(&init);
}

void init_main(void)
{
    int r = serve();
    /* After a namespace's first process, the kernel does this. */
    while (getpid() != 1 && waitpid(-1, NULL, WNOHANG) >= 0) {
        signal_all(SIGKILL);
        while (waitpid(-1, NULL, WNOHANG) > 0)
            continue;
    }
    channel_exit(CHANNEL_FD, r);
}
