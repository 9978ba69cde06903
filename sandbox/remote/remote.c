#include "sandbox/remote/remote.h"

#include <fcntl.h>
#include <pty.h>

#include "sandbox/guest/channel.h"
#include "sandbox/guest/paths.h"
#include "sandbox/launch/child.h"
#include "sandbox/launch/proxy_process.h"
#include "sandbox/launch/runs.h"
#include "sandbox/launch/supervise.h"
#include "sandbox/remote/relay.h"
#include "util/error.h"

struct remote {
    const struct remote_launch *job;
    struct supervisor *supervisor;
    const struct process *proxy;
    const struct far_sockets *sockets;
    struct process relay;
    int master; /* until the command runs */
    int exec_error;
};

static void remote_drop(struct remote *remote)
{
    if (remote->relay.pid)
        process_wait(&remote->relay);
    fd_drop(&remote->master);
}

/* The proxy has to know the ports of the base URLs, which the far side has chosen. */
static int open_proxy(const struct remote *remote, const struct message *prepared)
{
    const struct far_sockets *sockets = remote->sockets;
    struct entrance *entrances = sockets->entrances->items;
    AUTO(far_report) struct far_report report = { 0 };
    TRY(far_report_decode(&prepared->body, &report));
    for (size_t door = 0; door < MIN(sockets->doors.count, report.ports.count); door++)
        if (entrances[sockets->doors.items[door]].kind == ENTRANCE_BASE_URL)
            entrances[sockets->doors.items[door]].port = report.ports.items[door];
    return proxy_process_open(remote->proxy, sockets->entrances);
}

/* The user's terminal is left alone until now, since ssh may have questions. */
static int note_running(struct remote *remote, int exec_error)
{
    const struct launch *launch = remote->job->launch;
    remote->exec_error = exec_error;
    if (!exec_error)
        launch->started(launch->context, remote->relay.pid);
    return remote->master < 0
               ? 0
               : terminal_attach(&remote->supervisor->terminal, fd_take(&remote->master));
}

static int take_report(void *context, const struct message *report)
{
    return report->type == MESSAGE_PREPARED  ? open_proxy(context, report)
           : report->type == MESSAGE_RUNNING ? note_running(context, report->value)
                                             : 0;
}

static int open_terminal(struct remote *remote, struct relay_parts *parts)
{
    struct terminal *terminal = &remote->supervisor->terminal;
    struct winsize size = { 0 };
    if (terminal->screen < 0)
        return 0;
    terminal->is_relayed = true;
    ioctl(terminal->screen, TIOCGWINSZ, &size);
    TRY(terminal_choose_modes(terminal, &parts->modes));
    struct termios raw = parts->modes;
    cfmakeraw(&raw);
    if (openpty(&remote->master, &parts->streams.terminal, NULL, &raw, &size) < 0 ||
        fcntl(remote->master, F_SETFD, FD_CLOEXEC) < 0 ||
        fcntl(parts->streams.terminal, F_SETFD, FD_CLOEXEC) < 0)
        return fail_cause(errno, "cannot open a terminal");
    return 0;
}

static void relay_parts_drop(struct relay_parts *parts)
{
    for (size_t i = 0; i < COUNT(parts->streams.fds); i++)
        fd_drop(&parts->streams.fds[i]);
    fd_drop(&parts->streams.terminal);
}

static int start_relay(struct remote *remote, struct far_sockets *sockets)
{
    AUTO(relay_parts) struct relay_parts parts = { remote->job, sockets, { { -1, -1, -1 }, -1 } };
    AUTO(vec) VEC(int) kept = { 0 };
    TRY(open_terminal(remote, &parts));
    for (int fd = 0; fd <= STDERR_FILENO; fd++) {
        int piped = fd == STDIN_FILENO ? remote->supervisor->input.theirs : -1;
        if ((parts.streams.fds[fd] =
                 fcntl(piped < 0 ? fd : piped, F_DUPFD_CLOEXEC, STDERR_FILENO + 1)) < 0)
            return fail_cause(errno, "cannot pass descriptor %d on", fd);
        VEC_PUSH(&kept, parts.streams.fds[fd]);
    }
    VEC_PUSH(&kept, sockets->dir);
    VEC_PUSH(&kept, sockets->guest);
    VEC_PUSH(&kept, sockets->ports);
    VEC_EACH (place, &remote->job->launch->layout->places)
        VEC_PUSH(&kept, place->data);
    TRY(child_helper(kept.items, kept.count, parts.streams.terminal, &remote->relay));
    if (!remote->relay.pid)
        channel_exit(remote->relay.in, relay_serve(&parts, remote->relay.in));
    return 0;
}

static int start_proxy(const struct launch *launch, struct entrances *entrances,
                       struct process *proxy)
{
    AUTO(buf) struct buf bundle = { 0 };
    struct proxy_spec spec = launch->proxy;
    spec.entrances = entrances;
    TRY(proxy_process_start(&spec, proxy, &bundle));
    return bundle.len
               ? layout_add_data(launch->layout, SANDBOX_BUNDLE, bundle.data, bundle.len, 0444)
               : 0;
}

/* The far side may have the workspace's directory from another account, as a pod does. And its
 * files have only their sizes and mtimes from the index: git would read each, and find masked ones
 * changed. */
static int add_git_config(const struct launch *launch)
{
    AUTO(mem)
    char *text =
        xformat("%s[safe]\n\tdirectory = *\n[core]\n\tcheckStat = minimal\n\ttrustCtime = false\n",
                launch->git_config);
    return layout_add_data(launch->layout, SANDBOX_GIT_CONFIG, text, strlen(text), 0444);
}

int remote_run(const struct remote_launch *job, int *exec_error)
{
    const struct launch *launch = job->launch;
    AUTO(supervisor) struct supervisor supervisor;
    TRY(supervisor_open(&supervisor, launch->lifeline >= 0));
    AUTO(entrances) struct entrances entrances = { 0 };
    AUTO(far_sockets) struct far_sockets sockets = FAR_SOCKETS_EMPTY;
    struct address own = entrance_run_address(getpid());
    entrances_plan(launch->proxy.policy, launch->proxy.forwards, &own, &entrances);
    TRY(far_sockets_open(launch->store, launch->id, &entrances, &sockets));
    TRY(add_git_config(launch));

    AUTO(run_slot) struct run_slot slot = RUN_SLOT_EMPTY;
    AUTO(proxy_process) struct process proxy = { 0 };
    AUTO(remote) struct remote remote = { job, &supervisor, &proxy, &sockets, .master = -1 };
    TRY(start_proxy(launch, &entrances, &proxy));
    TRY(supervisor_hold_signals(&supervisor));
    TRY(run_slot_open(launch->store, launch->id, &slot));
    TRY(start_relay(&remote, &sockets));
    slot.is_far = true;
    TRY(run_slot_fill(&slot, remote.relay.pid, launch->argv->items[0], &(struct strings){ 0 }));
    launch->publisher->store = launch->store;
    launch->publisher->id = launch->id;
    launch->publisher->far_run = getpid();
    TRY(publisher_start(launch->publisher, -1));
    supervisor.terminal.shown = launch->shown;
    supervisor.on_report = take_report;
    supervisor.context = &remote;
    int status = supervisor_wait(&supervisor, remote.relay.in, launch->lifeline);
    *exec_error = remote.exec_error;
    return status;
}
