#include "cli/agents/detach.h"

#include <poll.h>
#include <signal.h>
#include <stdio.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <termios.h>

#include "cli/agents/commands.h"
#include "cli/options.h"
#include "cli/setup/setup.h"
#include "cli/supervise/detached.h"
#include "cli/supervise/pulse.h"
#include "cli/supervise/tmux.h"
#include "sandbox/guest/channel.h"
#include "sandbox/launch/child.h"
#include "sandbox/launch/runs.h"
#include "util/io.h"
#include "util/mounts.h"
#include "util/text.h"
#include "util/wire.h"

#define HANDOVER_SOCKET "handover"

enum {
    PANE_PATIENCE_MS = 30000,
    ECHO_PATIENCE_MS = 2000,
};

/* Returns a channel to the program in the pane. */
static int open_pane(const char *path, const char *title)
{
    AUTO(mem) char *self = NULL;
    TRY(child_own_path(&self));
    AUTO(fd) int dir = open(path, O_PATH | O_CLOEXEC);
    unlinkat(dir, HANDOVER_SOCKET, 0);
    AUTO(fd) int listener = dir < 0 ? fail_bare(errno) : io_listen(dir, HANDOVER_SOCKET);
    if (listener < 0)
        return fail_cause(listener, "cannot listen in %s", path);
    int r = tmux_start(path, title, ARGV(self, cli_pane_command.name, path));
    if (r >= 0 && poll(&(struct pollfd){ listener, POLLIN, 0 }, 1, PANE_PATIENCE_MS) <= 0)
        r = fail(ETIMEDOUT, "tmux has not started %s", self);
    if (r >= 0 && (r = accept4(listener, NULL, NULL, SOCK_CLOEXEC)) < 0)
        r = fail_cause(errno, "cannot reach the process that tmux has started");
    unlinkat(dir, HANDOVER_SOCKET, 0);
    return r;
}

static int send_list(int channel, const struct strings *list, int fd)
{
    struct message message = { .type = MESSAGE_RUN, .fds = { fd }, .fd_count = 1 };
    wire_put_strings(&message.body, list);
    int r = channel_send(channel, &message);
    buf_drop(&message.body);
    return r;
}

/* Returns the descriptor that came with it. */
static int receive_list(int channel, struct strings *out)
{
    AUTO(message) struct message message = { 0 };
    int r = channel_expect(channel, MESSAGE_RUN, &message);
    struct wire in = wire_from(message.body.data, message.body.len);
    wire_get_strings(&in, out);
    if (r < 0 || in.bad || message.fd_count != 1)
        return fail(EINVAL, "only wsfs itself starts this command; see 'wsfs run --detach'");
    return fd_take(&message.fds[0]);
}

static int hand_over(const struct cli *cli, int channel, int claim)
{
    AUTO(strings) struct strings env = { 0 }, words = { 0 };
    env_copy(&env, NULL);
    env_set(&env, "PATH", mount_given_path());
    strings_add_all(&words, ARGV("wsfs", "run", cli->args.items[0]));
    setup_given_options(cli, &words);
    VEC_EACH (given, &cli->given)
        if (text_equal(given->option->name, "publish"))
            strings_adopt(&words, xformat("--publish=%s", given->value));
    strings_add(&words, "--");
    strings_add_all(&words, (const char *const *)cli->rest.items);
    AUTO(fd) int here = open(".", O_PATH | O_CLOEXEC);
    if (here < 0)
        return fail_cause(errno, "cannot open the current directory");
    TRY(send_list(channel, &env, claim));
    return send_list(channel, &words, here);
}

int detach_start(const struct cli *cli, const struct workspace *workspace)
{
    const char *name = workspace->name;
    AUTO(fd) int claim = detached_claim(cli->repo.store, workspace->id);
    if (claim == -EBUSY)
        return fail(claim,
                    "'%s' has a detached run already; join it with 'wsfs attach %s', end it with "
                    "'wsfs kill %s', or run this without --detach",
                    name, name, name);
    TRY(claim);
    AUTO(mem) char *dir = runs_private_path(cli->repo.store, workspace->id, ".");
    AUTO(fd) int channel = open_pane(dir, name);
    TRY(channel);
    AUTO(message) struct message reply = { 0 };
    int r = hand_over(cli, channel, claim);
    if (r >= 0)
        r = channel_receive(channel, &reply);
    TRY(r == -EPIPE ? fail(r, "the detached run was ended before its command started") : r);
    if (reply.type == MESSAGE_RUNNING)
        return 0;
    AUTO(buf) struct buf said = { 0 };
    text_escape(&said, buf_text(&reply.body), reply.body.len, "\n\t");
    fputs(buf_text(&said), stderr);
    return reply.value > 0 ? reply.value : EXIT_RUN_FAILED;
}

int detach_receive(struct strings *words, struct cli *out)
{
    AUTO(fd) int dir = receive_list(CHANNEL_FD, words);
    TRY(dir);
    if (fcntl(CHANNEL_FD, F_SETFD, FD_CLOEXEC) < 0 || fchdir(dir) < 0)
        return fail_cause(errno, "cannot enter the directory of 'wsfs run'");
    TRY(words->count ? options_parse(out, words->items) : fail_bare(EPROTO));
    return out->command ? options_check(out) : fail_bare(EPROTO);
}

void detach_report_start(void)
{
    channel_tell(CHANNEL_FD, MESSAGE_RUNNING, 0);
}

/* Once tmux has answered a question, it has read all that was printed before. CAN and ST end a
 * sequence that the command has left open. */
static void await_screen(void)
{
    static const char question[] = "\030\033\\\033[5n";
    struct termios modes;
    if (tcgetattr(STDIN_FILENO, &modes) < 0)
        return;
    cfmakeraw(&modes);
    tcsetattr(STDIN_FILENO, TCSAFLUSH, &modes);
    io_write(STDOUT_FILENO, question, strlen(question));
    for (char key = 0; key != 'n';)
        if (poll(&(struct pollfd){ STDIN_FILENO, POLLIN, 0 }, 1, ECHO_PATIENCE_MS) <= 0 ||
            read(STDIN_FILENO, &key, 1) != 1)
            return;
}

/* Returns the status as from waitpid. */
static int run_in_pane(struct strings *env, int channel)
{
    static const char *const of_terminal[] = { "TERM", "TERM_PROGRAM", "TERM_PROGRAM_VERSION",
                                               "COLUMNS", "LINES" };
    for (size_t i = 0; i < COUNT(of_terminal); i++)
        env_set(env, of_terminal[i], getenv(of_terminal[i]));
    AUTO(mem) char *self = NULL;
    TRY(child_own_path(&self));
    AUTO(strings) struct strings argv = { 0 };
    strings_add_all(&argv, ARGV(self, cli_detached_command.name));
    const int fds[] = { STDIN_FILENO, STDOUT_FILENO, STDERR_FILENO, [CHANNEL_FD] = channel };
    struct process run;
    TRY(child_start(&(struct child_spec){ self, argv.items, env->items, fds, COUNT(fds) }, &run));
    int status;
    return TEMP_FAILURE_RETRY(waitpid(run.pid, &status, 0)) < 0 ? fail_bare(errno) : status;
}

static int keep_pane(struct cli *cli)
{
    /* What the terminal sends is for the run. */
    sigset_t all;
    sigfillset(&all);
    sigprocmask(SIG_BLOCK, &all, NULL);
    const char *path = cli->args.items[0];
    AUTO(fd) int dir = open(path, O_PATH | O_CLOEXEC);
    AUTO(fd) int channel = io_connect(dir, HANDOVER_SOCKET);
    AUTO(strings) struct strings env = { 0 };
    AUTO(fd) int claim = receive_list(channel, &env);
    TRY(claim);
    int status = run_in_pane(&env, channel);
    if (status < 0)
        cli_say("%s", error_text(status));
    AUTO(message) struct message end = { MESSAGE_EXITED, PULSE_NO_STATUS };
    if (status >= 0 && WIFEXITED(status))
        end.value = WEXITSTATUS(status);
    await_screen();
    tmux_capture(path, &end.body);
    int r = detached_save_remains(path, claim, &end.body, end.value);
    channel_send(channel, &end);
    return r;
}

const struct cli_command cli_pane_command = {
    .name = "detached-pane",
    .usage = "DIRECTORY",
    .min_args = 1,
    .max_args = 1,
    .run = keep_pane,
};
