#include "sandbox/launch/launch.h"

#include <inttypes.h>
#include <stdio.h>

#include "sandbox/guest/order.h"
#include "sandbox/guest/paths.h"
#include "sandbox/launch/environment.h"
#include "sandbox/launch/furnish.h"
#include "sandbox/launch/guest_requests.h"
#include "sandbox/launch/proxy_process.h"
#include "sandbox/launch/sandbox.h"
#include "sandbox/launch/supervise.h"
#include "sandbox/launch/system_files.h"
#include "util/error.h"
#include "util/io.h"
#include "util/text.h"

static int make_private_files(const struct launch *launch)
{
    struct sandbox_layout *layout = launch->layout;
    layout->home = runs_private_path(launch->store, launch->id, "home");
    layout->empty_file = runs_private_path(launch->store, launch->id, "empty");
    AUTO(fd) int home = runs_open_home(launch->store, launch->id);
    TRY(home);
    if (mknod(layout->empty_file, S_IFREG | 0444, 0) < 0 && errno != EEXIST)
        return fail_cause(errno, "cannot make %s", layout->empty_file);
    return 0;
}

static int start_proxy(const struct launch *launch, const struct proxy_spec *spec,
                       struct process *proxy)
{
    AUTO(buf) struct buf bundle = { 0 };
    TRY(proxy_process_start(spec, proxy, &bundle));
    return proxy_policy_needs_bundle(spec->policy) ? system_files_add_trust(launch->layout, &bundle)
                                                   : 0;
}

/* The Unix sockets, which bubblewrap mounts in the sandbox. The slot's lock covers their names. */
static int open_sockets(const struct launch *launch, struct entrances *entrances)
{
    AUTO(mem) char *folder = runs_private_path(launch->store, launch->id, "sockets");
    int r = io_make_dirs(AT_FDCWD, folder, 0700);
    AUTO(fd) int dir = r < 0 ? r : open(folder, O_PATH | O_CLOEXEC);
    VEC_EACH (entrance, entrances) {
        if (!entrance_is_file(entrance))
            continue;
        AUTO(mem) char *source = xformat("%s/%td", folder, entrance - entrances->items);
        unlink(source);
        entrance->fd = io_listen(dir, path_name(source));
        if (entrance->fd < 0 || fcntl(entrance->fd, F_SETFL, O_NONBLOCK) < 0)
            return fail_cause(r < 0 ? r : errno, "cannot listen at %s", source);
        TRY(layout_add_socket(launch->layout, source,
                              entrance->forward ? entrance->forward->socket : SANDBOX_SOCKET));
    }
    return 0;
}

/* Runs share their ports, so one port cannot lead to two services. */
static int claim_ports(const struct forwards *forwards, const struct run_list *others,
                       struct strings *out)
{
    VEC_EACH (forward, forwards) {
        if (forward->socket)
            continue;
        AUTO(mem) char *target = forward_target(forward);
        char *claim = xformat("%u %s", forward->port, target);
        size_t lead = strcspn(claim, " ") + 1;
        strings_adopt(out, claim);
        VEC_EACH (run, others)
            VEC_EACH (theirs, &run->forwards)
                if (strncmp(*theirs, claim, lead) == 0 && !text_equal(*theirs, claim))
                    return fail(EADDRINUSE,
                                "cannot forward port %u: in another run of this workspace it leads "
                                "to %s",
                                forward->port, *theirs + lead);
    }
    return 0;
}

static int start_sandbox(const struct launch *launch, struct entrances *entrances, bool terminal,
                         struct run_slot *slot, struct sandbox *sandbox)
{
    AUTO(strings) struct strings claims = { 0 }, warnings = { 0 };
    TRY(make_private_files(launch));
    TRY(layout_hide_sockets(launch->layout));
    TRY(run_slot_open(launch->store, launch->id, slot));
    TRY(claim_ports(launch->proxy.forwards, &slot->others, &claims));
    TRY(open_sockets(launch, entrances));
    int r =
        sandbox_start(&(struct sandbox_spec){ launch->layout, slot->network, terminal }, sandbox);
    if (r == -ENOEXEC)
        return fail(r, "the sandbox cannot start, so nothing ran: %s\n'wsfs doctor' checks again.",
                    error_text(sandbox_advise(r)));
    TRY(r);
    pid_t init = sandbox->prepared.sender;
    TRY(run_slot_enter(slot, init));
    TRY(furnish(&(struct furnishing){ launch->store, launch->id, launch->layout, slot, init,
                                      entrances, &warnings }));
    VEC_EACH (warning, &warnings)
        launch->say("%s", *warning);
    return run_slot_fill(slot, init, launch->argv->items[0], &claims);
}

static int open_network(const struct launch *launch, struct entrances *entrances,
                        const struct process *proxy)
{
    AUTO(vec) VEC(uint16_t) ports = { 0 };
    VEC_EACH (entrance, entrances)
        VEC_PUSH(&ports, entrance->port);
    TRY(proxy_process_open(proxy, entrances));
    const struct proxy_policy *policy = launch->proxy.policy;
    proxy_policy_environment(policy, ports.items,
                             proxy_policy_needs_bundle(policy) ? SANDBOX_BUNDLE : NULL,
                             launch->env);
    environment_finish(launch->env, layout_home(launch->layout));
    environment_add_defaults(launch->env, launch->defaults);
    return 0;
}

/* Returns 0, or the errno of a command that could not be executed. */
static int start_command(const struct launch *launch, struct sandbox *sandbox,
                         struct supervisor *supervisor)
{
    AUTO(fd) int slave = -1;
    if (supervisor->terminal.screen >= 0) {
        int *pty = sandbox->prepared.fds;
        slave = fd_take(&pty[1]);
        TRY(terminal_attach(&supervisor->terminal, fd_take(&pty[0])));
    }
    struct message request = { .type = MESSAGE_RUN, .fd_count = 3 };
    for (int fd = 0; fd <= STDERR_FILENO; fd++)
        request.fds[fd] = isatty(fd) ? slave : fd;
    if (supervisor->input.theirs >= 0)
        request.fds[STDIN_FILENO] = supervisor->input.theirs;
    init_order_encode(
        &(struct init_order){ launch->dir, *launch->argv, *launch->env, *launch->home_dirs },
        &request.body);
    int r = channel_send(sandbox->channel, &request);
    buf_drop(&request.body);
    AUTO(message) struct message reply = { 0 };
    if (r >= 0)
        r = channel_expect(sandbox->channel, MESSAGE_RUNNING, &reply);
    if (r == -EPIPE)
        return fail(r, "the sandbox was ended before its command started");
    return r < 0 ? r : reply.value;
}

struct kill_count {
    const char *group;
    uint64_t *kills;
};

/* systemd removes a scope as soon as it is empty. */
static int note_kills(void *context, UNUSED const struct message *report)
{
    const struct kill_count *count = context;
    *count->kills = MAX(*count->kills, run_limits_kills(count->group));
    return 0;
}

int launch_run(const struct launch *launch, int *exec_error)
{
    /* Dropped in reverse: the sandbox goes first, and signals are let in last. */
    AUTO(supervisor) struct supervisor supervisor;
    TRY(supervisor_open(&supervisor, launch->lifeline >= 0));
    struct address own = entrance_run_address(getpid());
    AUTO(entrances) struct entrances entrances = { 0 };
    entrances_plan(launch->proxy.policy, launch->proxy.forwards, &own, &entrances);
    struct proxy_spec spec = launch->proxy;
    spec.entrances = &entrances;
    spec.answer = guest_request_answer;
    TRY(system_files_add(launch->layout, &spec, &own, launch->git_config));

    AUTO(run_slot) struct run_slot slot = RUN_SLOT_EMPTY;
    AUTO(proxy_process) struct process proxy = { 0 };
    AUTO(run_group) char *group = NULL;
    AUTO(sandbox) struct sandbox sandbox = SANDBOX_EMPTY;
    TRY(start_proxy(launch, &spec, &proxy));
    TRY(start_sandbox(launch, &entrances, supervisor.terminal.screen >= 0, &slot, &sandbox));
    TRY(run_limits_impose(launch->limits, sandbox.prepared.sender, 1, &group));
    TRY(supervisor_hold_signals(&supervisor));
    TRY(open_network(launch, &entrances, &proxy));
    launch->publisher->store = launch->store;
    launch->publisher->id = launch->id;
    TRY(publisher_start(launch->publisher, slot.network));
    *exec_error = start_command(launch, &sandbox, &supervisor);
    TRY(*exec_error);
    if (!*exec_error)
        launch->started(launch->context, sandbox.prepared.sender);
    supervisor.terminal.shown = launch->shown;
    uint64_t kills = 0;
    supervisor.on_report = note_kills;
    supervisor.context = &(struct kill_count){ group, &kills };
    int status = supervisor_wait(&supervisor, sandbox.channel, launch->lifeline);
    if (kills)
        launch->say("%" PRIu64 " process%s ended for passing --memory", kills,
                    kills == 1 ? " was" : "es were");
    return status;
}
