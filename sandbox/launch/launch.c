#include "sandbox/launch/launch.h"

#include "sandbox/launch/child.h"
#include "sandbox/launch/environment.h"
#include "sandbox/launch/init.h"
#include "sandbox/launch/runs.h"
#include "sandbox/launch/sandbox.h"
#include "sandbox/launch/supervise.h"
#include "sandbox/proxy/stream.h"
#include "util/error.h"
#include "util/io.h"

static int make_private_files(const struct launch *launch)
{
    struct sandbox_layout *layout = launch->layout;
    layout->home = runs_private_path(launch->store, launch->id, "home");
    layout->empty_file = runs_private_path(launch->store, launch->id, "empty");
    int r = io_make_dirs(AT_FDCWD, layout->home, 0700);
    if (r < 0)
        return fail_cause(r, "cannot make %s", layout->home);
    if (mknod(layout->empty_file, S_IFREG | 0444, 0) < 0 && errno != EEXIST)
        return fail_cause(errno, "cannot make %s", layout->empty_file);
    return 0;
}

static int start_sandbox(const struct launch *launch, bool terminal, struct run_slot *slot,
                         struct sandbox *sandbox)
{
    TRY(make_private_files(launch));
    TRY(layout_hide_sockets(launch->layout));
    TRY(run_slot_open(launch->store, launch->id, slot));
    struct sandbox_spec spec = { launch->layout, slot->network,
                                 proxy_policy_listeners(launch->proxy.policy), terminal };
    int r = sandbox_start(&spec, sandbox);
    if (r == -ENOEXEC)
        return fail(r, "the sandbox cannot start, so nothing ran: %s\n'wsfs doctor' checks again.",
                    error_text(sandbox_advise(r)));
    TRY(r);
    return run_slot_fill(slot, sandbox->prepared.sender, launch->argv->items[0]);
}

/* In the proxy's own process, which ends when its channel closes. */
static int serve_proxy(const struct proxy_spec *spec, const int *listeners, int channel)
{
    struct proxy *proxy;
    AUTO(message) struct message ready = { .type = MESSAGE_RESULT };
    TRY(proxy_open(spec, &ready.body, &proxy));
    if (proxy_policy_needs_bundle(spec->policy))
        TRY(channel_send(channel, &ready));
    int r = proxy_serve(proxy, listeners, channel);
    if (r < 0)
        spec->report(spec->context,
                     &(struct proxy_event){ PROXY_FAILED, 0, "", "", "", "", error_text(r) });
    spec->finish(spec->context);
    return r;
}

static void proxy_drop(struct process *proxy)
{
    if (proxy->pid)
        process_wait(proxy);
}

/* bundle->body gets the certificates, if any are needed. */
static int open_network(const struct launch *launch, struct message *prepared,
                        struct process *proxy, struct message *bundle)
{
    const struct proxy_policy *policy = launch->proxy.policy;
    TRY(child_helper(prepared->fds, proxy_policy_listeners(policy), launch->proxy.approvals,
                     proxy));
    if (!proxy->pid)
        child_exit(proxy->in, serve_proxy(&launch->proxy, prepared->fds, proxy->in));
    int r =
        proxy_policy_needs_bundle(policy) ? channel_expect(proxy->in, MESSAGE_RESULT, bundle) : 0;
    if (r < 0)
        return fail(r, "cannot start the proxy: %s", error_text(r));
    uint16_t ports[MESSAGE_FDS_MAX];
    for (size_t i = 0; i < proxy_policy_listeners(policy); i++) {
        /* If the proxy dies, its clients must be refused and not kept waiting. */
        AUTO(fd) int listener = fd_take(&prepared->fds[i]);
        int port = socket_port(listener);
        TRY(port);
        ports[i] = port;
    }
    proxy_policy_environment(policy, ports, bundle->body.len ? SANDBOX_BUNDLE : NULL, launch->env);
    environment_add_defaults(launch->env, launch->defaults);
    return 0;
}

/* Returns 0, or the errno of a command that could not be executed. */
static int start_command(const struct launch *launch, struct sandbox *sandbox,
                         struct supervisor *supervisor, const struct buf *bundle)
{
    AUTO(fd) int slave = -1;
    if (supervisor->terminal.screen >= 0) {
        int *pty = sandbox->prepared.fds + sandbox->prepared.fd_count - 2;
        slave = fd_take(&pty[1]);
        TRY(terminal_attach(&supervisor->terminal, fd_take(&pty[0])));
    }
    struct message request = { .type = MESSAGE_RUN, .fd_count = 3 };
    for (int fd = 0; fd <= STDERR_FILENO; fd++)
        request.fds[fd] = isatty(fd) ? slave : fd;
    if (supervisor->input.theirs >= 0)
        request.fds[STDIN_FILENO] = supervisor->input.theirs;
    init_order_encode(&(struct init_order){ launch->dir, *launch->argv, *launch->env,
                                            *launch->home_dirs, launch->layout->home_links,
                                            buf_text(bundle), launch->git_config },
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

int launch_run(const struct launch *launch, int *exec_error)
{
    /* Dropped in reverse: the sandbox goes first, and signals are let in last. */
    AUTO(supervisor) struct supervisor supervisor;
    TRY(supervisor_open(&supervisor, launch->lifeline >= 0));
    AUTO(run_slot) struct run_slot slot = RUN_SLOT_EMPTY;
    AUTO(proxy) struct process proxy = { 0 };
    AUTO(sandbox) struct sandbox sandbox = SANDBOX_EMPTY;
    TRY(start_sandbox(launch, supervisor.terminal.screen >= 0, &slot, &sandbox));

    TRY(supervisor_hold_signals(&supervisor));
    AUTO(message) struct message bundle = { 0 };
    TRY(open_network(launch, &sandbox.prepared, &proxy, &bundle));
    TRY(publisher_start(launch->publisher, slot.network));
    *exec_error = start_command(launch, &sandbox, &supervisor, &bundle.body);
    TRY(*exec_error);
    return supervisor_wait(&supervisor, sandbox.channel, launch->lifeline);
}
