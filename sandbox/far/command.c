#include "sandbox/far/command.h"

#include <signal.h>
#include <sys/ioctl.h>
#include <sys/wait.h>

#include "sandbox/far/folder.h"
#include "sandbox/launch/child.h"
#include "util/error.h"
#include "util/io.h"
#include "util/text.h"

int far_command_prepare(struct far_command *command, const char *own, const struct far_setup *setup)
{
    AUTO(mem) char *program = path_join(own, FOLDER_PROGRAM);
    int ends[2];
    TRY(channel_pair(ends));
    AUTO(fd) int theirs = ends[1];
    command->channel = ends[0];
    command->status = W_EXITCODE(0, SIGKILL);
    command->joins_outputs = setup->joins_outputs;
    memcpy(command->is_terminal, setup->is_terminal, sizeof command->is_terminal);
    const int fds[] = { -1, -1, -1, [CHANNEL_FD] = theirs };
    TRY(child_start(&(struct child_spec){ program, (char *[]){ "wsfs", "far-init", NULL },
                                          (char *[]){ NULL }, fds, COUNT(fds),
                                          .new_session = true },
                    &command->init));
    close(fd_take(&theirs));
    AUTO(message) struct message reply = { 0 };
    TRY(channel_send(command->channel,
                     &(struct message){ MESSAGE_PREPARE, setup->has_terminal, setup->filter }));
    TRY(channel_expect(command->channel, MESSAGE_PREPARED, &reply));
    if (!setup->has_terminal)
        return 0;
    command->master = fd_take(&reply.fds[0]);
    command->slave = fd_take(&reply.fds[1]);
    return tcsetattr(command->master, TCSANOW, &setup->modes) < 0
               ? fail_cause(errno, "cannot set up a terminal")
               : 0;
}

/* Returns the command's end. Pipes, since /dev/stdout cannot open a socket. */
static int make_stream(const struct far_command *command, struct mux *mux, int fd,
                       const struct message *order)
{
    int ends[2];
    if (command->is_terminal[fd] || (fd == STDERR_FILENO && command->joins_outputs))
        ends[0] = ends[1] =
            fcntl(command->is_terminal[fd] ? command->slave : order->fds[STDOUT_FILENO],
                  F_DUPFD_CLOEXEC, 0);
    else if (pipe2(ends, O_CLOEXEC) < 0)
        ends[0] = ends[1] = -1;
    else if (fd == STDIN_FILENO)
        mux_attach(mux, LANE_STDIN, -1, ends[1]);
    else
        mux_attach(mux, LANE_STDIN + fd, ends[0], -1);
    return *ends < 0 ? fail_cause(errno, "cannot make a pipe") : ends[fd != STDIN_FILENO];
}

int far_command_obey(struct far_command *command, struct mux *mux, struct message *order)
{
    if (order->type == MESSAGE_RESIZE) {
        ioctl(command->master, TIOCSWINSZ, &(struct winsize){ order->value >> 16, order->value });
        return 0;
    }
    for (int fd = 0; order->type == MESSAGE_RUN && fd <= STDERR_FILENO; fd++) {
        TRY(order->fds[fd] = make_stream(command, mux, fd, order));
        order->fd_count++;
    }
    if (order->type == MESSAGE_RUN && command->master >= 0) {
        int master = fcntl(command->master, F_DUPFD_CLOEXEC, 0);
        mux_attach(mux, LANE_TERMINAL, master, master);
        close(fd_take(&command->slave));
    }
    /* The command may just have ended. */
    if (command->channel >= 0)
        channel_send(command->channel, order);
    return 0;
}

int far_command_report(struct far_command *command, int control)
{
    AUTO(message) struct message report = { 0 };
    int r = channel_receive(command->channel, &report);
    if (r == -EPIPE) {
        far_command_end(command);
        return channel_tell(control, MESSAGE_EXITED, command->status);
    }
    TRY(r);
    if (report.type != MESSAGE_EXITED)
        return channel_tell(control, report.type, report.value);
    command->status = report.value;
    return 0;
}

void far_command_end(struct far_command *command)
{
    if (command->channel >= 0)
        channel_tell(command->channel, MESSAGE_END, 0);
    if (command->init.pid)
        process_wait(&command->init);
    fd_drop(&(int){ fd_take(&command->channel) });
}
