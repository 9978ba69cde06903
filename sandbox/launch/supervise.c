#include "sandbox/launch/supervise.h"

#include <sys/signalfd.h>
#include <sys/wait.h>

#include "util/error.h"

static const int relayed[] = { SIGHUP,  SIGINT,  SIGQUIT, SIGTERM, SIGUSR1,
                               SIGUSR2, SIGALRM, SIGTSTP, SIGCONT, SIGWINCH };

int supervisor_open(struct supervisor *supervisor, bool stdin_only)
{
    *supervisor = (struct supervisor){ .input = STDIN_PIPE_EMPTY, .signals = -1 };
    terminal_find(&supervisor->terminal, stdin_only);
    return stdin_pipe_open(&supervisor->input);
}

int supervisor_hold_signals(struct supervisor *supervisor)
{
    sigset_t held;
    sigemptyset(&held);
    for (size_t i = 0; i < COUNT(relayed); i++) {
        /* What nohup or a shell has ignored stays so. */
        struct sigaction action;
        if (sigaction(relayed[i], NULL, &action) == 0 && action.sa_handler != SIG_IGN)
            sigaddset(&held, relayed[i]);
    }
    supervisor->signals = signalfd(-1, &held, SFD_CLOEXEC | SFD_NONBLOCK);
    if (supervisor->signals < 0 || sigprocmask(SIG_BLOCK, &held, &supervisor->mask) < 0)
        return fail_cause(errno, "cannot relay signals");
    return 0;
}

static void relay_signals(struct supervisor *supervisor, int channel)
{
    struct signalfd_siginfo info;
    while (read(supervisor->signals, &info, sizeof info) > 0) {
        int number = (int)info.ssi_signo;
        if (number == SIGWINCH || number == SIGCONT)
            terminal_resize(&supervisor->terminal);
        /* After a SIGSTOP the shell has put its own modes back. */
        if (number == SIGCONT)
            terminal_release(&supervisor->terminal);
        if (number == SIGTSTP || number == SIGCONT)
            supervisor->asked_to_stop = number == SIGTSTP;
        if (number != SIGWINCH || supervisor->terminal.is_relayed)
            channel_tell(channel, MESSAGE_SIGNAL, number);
    }
}

/* The command has stopped. If a Ctrl-Z went through the pty, the rest of the user's job has not
 * seen it. A stop that has nothing to do with the user is the sandbox's own affair. */
static void stop_too(struct supervisor *supervisor, int channel)
{
    bool whole_job = supervisor->terminal.taken;
    if (!whole_job && !supervisor->asked_to_stop)
        return;
    supervisor->asked_to_stop = false;
    terminal_release(&supervisor->terminal);
    sigset_t stop, before;
    sigemptyset(&stop);
    sigaddset(&stop, SIGTSTP);
    kill(whole_job ? 0 : getpid(), SIGTSTP);
    sigprocmask(SIG_UNBLOCK, &stop, &before);
    sigprocmask(SIG_SETMASK, &before, NULL);
    /* Without a shell to continue it, a job is not stopped at all, and no SIGCONT comes. */
    sigset_t pending;
    if (sigpending(&pending) < 0 || !sigismember(&pending, SIGCONT))
        channel_tell(channel, MESSAGE_SIGNAL, SIGCONT);
    /* Once the keyboard is taken again, that SIGCONT would discard what has been typed. */
    relay_signals(supervisor, channel);
}

static int take_report(struct supervisor *supervisor, int channel, int *status)
{
    AUTO(message) struct message report = { 0 };
    TRY(channel_receive(channel, &report));
    if (report.type == MESSAGE_EXITED)
        *status = report.value & 0xffff;
    if (report.type == MESSAGE_STOPPED)
        stop_too(supervisor, channel);
    return supervisor->on_report ? supervisor->on_report(supervisor->context, &report) : 0;
}

int supervisor_wait(struct supervisor *supervisor, int channel, int lifeline)
{
    enum {
        CHANNEL = TERMINAL_POLLS,
        SIGNALS,
        FEED,
        LIFELINE,
        POLLS
    };
    int status = W_EXITCODE(0, SIGKILL), r = 0;
    while (r >= 0) {
        struct pollfd fds[POLLS] = { [CHANNEL] = { channel, POLLIN, 0 },
                                     [SIGNALS] = { supervisor->signals, POLLIN, 0 },
                                     [FEED] = { supervisor->input.ours, POLLOUT, 0 },
                                     [LIFELINE] = { lifeline, POLLIN, 0 } };
        if (poll(fds, POLLS, terminal_prepare(&supervisor->terminal, fds)) < 0 && errno != EINTR)
            return fail_cause(errno, "cannot wait for the sandbox");
        if (fds[SIGNALS].revents)
            relay_signals(supervisor, channel);
        if (!terminal_relay(&supervisor->terminal, fds))
            channel_tell(channel, MESSAGE_SIGNAL, SIGHUP);
        if (fds[FEED].revents)
            stdin_pipe_pump(&supervisor->input);
        if (fds[LIFELINE].revents) {
            channel_tell(channel, MESSAGE_END, 0);
            lifeline = -1;
        }
        if (fds[CHANNEL].revents)
            r = take_report(supervisor, channel, &status);
    }
    terminal_release(&supervisor->terminal);
    return r == -EPIPE ? status : r;
}

void supervisor_drop(struct supervisor *supervisor)
{
    terminal_drop(&supervisor->terminal);
    stdin_pipe_drop(&supervisor->input);
    if (supervisor->signals < 0)
        return;
    /* Those that are pending were meant for the command. */
    struct signalfd_siginfo info;
    while (read(supervisor->signals, &info, sizeof info) > 0)
        continue;
    close(supervisor->signals);
    sigprocmask(SIG_SETMASK, &supervisor->mask, NULL);
}
