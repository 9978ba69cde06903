/* One thread leads the run from step to step, and waits for the far side. The first only listens
 * for what should end it early. */
#include "sandbox/remote/relay.h"

#include <poll.h>
#include <signal.h>
#include <stdio.h>
#include <sys/eventfd.h>
#include <sys/signalfd.h>
#include <sys/wait.h>

#include "sandbox/guest/channel.h"
#include "sandbox/guest/order.h"
#include "sandbox/guest/paths.h"
#include "sandbox/launch/filter.h"
#include "sandbox/remote/connection.h"
#include "sandbox/remote/courier.h"
#include "sandbox/remote/far_env.h"
#include "util/error.h"
#include "util/io.h"
#include "util/text.h"
#include "util/thread.h"

/* For a far command to end once it is told to, and then for its last changes to come. */
#define END_PATIENCE (20 * SECOND)
#define FINISH_PATIENCE (120 * SECOND)

enum phase {
    STARTING,
    RUNNING,
    FINISHING, /* the command has ended */
};

struct relay {
    struct relay_parts *parts;
    const struct remote_launch *job;
    int parent;
    struct far_connection connection;
    struct courier courier;
    int control;
    pthread_mutex_t sending; /* on that */
    _Atomic enum phase phase;
    _Atomic int interrupted_by; /* a signal */
    int64_t told_to_end;        /* when; or 0 */

    int done; /* an eventfd: the leading thread has its result */
    int result;
    char *failure;
};

/* The terminal may be raw. */
static void say_now(const char *format, ...)
{
    AUTO(mem) char *text = FORMATTED(format);
    fprintf(stderr, "wsfs: %s%s\n", text, isatty(STDERR_FILENO) ? "\r" : "");
}

static int tell_far(struct relay *relay, const struct message *message)
{
    LOCKED(&relay->sending);
    return channel_send(relay->control, message);
}

static int add_files(const struct sandbox_layout *layout, struct far_setup *setup,
                     struct strings *texts)
{
    VEC_EACH (place, &layout->places) {
        AUTO(buf) struct buf bytes = { 0 };
        if (place->kind != PLACE_DATA)
            continue;
        TRY(io_read_all(place->data, MESSAGE_BODY_MAX, &bytes));
        size_t len = bytes.len;
        strings_adopt(texts, buf_take(&bytes));
        VEC_PUSH(&setup->files,
                 (struct far_file){ place->path, texts->items[texts->count - 1], len });
    }
    return 0;
}

/* The report points into the reply. */
static int prepare(struct relay *relay, struct message *reply, struct far_report *report)
{
    const struct remote_launch *job = relay->job;
    const struct sandbox_layout *layout = job->launch->layout;
    AUTO(far_setup)
    struct far_setup setup = { .modes = relay->parts->modes,
                               .checks_callers = job->target->kind != TARGET_KUBE,
                               .home = layout->host_home ?: SANDBOX_HOME };
    AUTO(strings) struct strings texts = { 0 };
    AUTO(message) struct message request = { .type = MESSAGE_PREPARE };
    strings_add_all(&setup.home_roots, (const char *const *)job->home_roots->items);
    far_streams_describe(&relay->parts->streams, &setup);
    far_sockets_describe(relay->parts->sockets, &setup);
    TRY(filter_compile(&setup.filter));
    TRY(add_files(layout, &setup, &texts));
    far_setup_encode(&setup, &request.body);
    TRY(tell_far(relay, &request));
    TRY(channel_expect(relay->control, MESSAGE_PREPARED, reply));
    TRY(far_report_decode(&reply->body, report));
    TRY(report->ports.count == setup.doors.count ? 0 : fail_bare(EPROTO));
    return channel_send(relay->parent, reply);
}

static int start_command(struct relay *relay, const struct far_report *report)
{
    const struct remote_launch *job = relay->job;
    AUTO(message) struct message request = { .type = MESSAGE_RUN }, reply = { 0 };
    AUTO(mem) char *dir = far_env_translate(job->launch, job->top, report, job->launch->dir);
    AUTO(strings) struct strings env = { 0 };
    far_env_for_command(job->launch, job->top, job->target, report, &env);
    init_order_encode(&(struct init_order){ dir, *job->launch->argv, env }, &request.body);
    TRY(far_streams_start(&relay->parts->streams, relay->connection.mux));
    TRY(tell_far(relay,
                 &(struct message){ MESSAGE_RESIZE, far_streams_size(&relay->parts->streams) }));
    far_place_note_rest(&relay->connection.place, true);
    TRY(tell_far(relay, &request));
    relay->phase = RUNNING;
    TRY(channel_expect(relay->control, MESSAGE_RUNNING, &reply));
    channel_tell(relay->parent, MESSAGE_RUNNING, reply.value & 0xfff);
    return 0;
}

/* Returns the command's status. */
static int await_command(struct relay *relay)
{
    for (;;) {
        AUTO(message) struct message report = { 0 };
        TRY(channel_receive(relay->control, &report));
        if (report.type == MESSAGE_EXITED)
            return report.value & 0xffff;
        TRY(report.type == MESSAGE_STOPPED ? 0 : fail_bare(EPROTO));
        channel_tell(relay->parent, MESSAGE_STOPPED, 0);
    }
}

static int lead(struct relay *relay)
{
    struct mux *mux = relay->connection.mux;
    AUTO(message) struct message reply = { 0 };
    AUTO(far_report) struct far_report report = { 0 };
    TRY(connection_open(&relay->connection));
    TRY(prepare(relay, &reply, &report));
    TRY(courier_start(&relay->courier, report.top));
    TRY(far_sockets_serve(relay->parts->sockets, mux, &relay->courier.service));
    TRY(start_command(relay, &report));
    int status = await_command(relay);
    TRY(status);
    relay->phase = FINISHING;
    TRY(courier_finish(&relay->courier));
    far_streams_finish(&relay->parts->streams, mux);
    /* Only this tells the far side that a file which it later lacks was not deleted. */
    relay->connection.is_closing = true;
    if (!relay->courier.sync.stuck.count &&
        tell_far(relay, &(struct message){ MESSAGE_RESULT }) >= 0)
        poll(&(struct pollfd){ relay->control, POLLIN, 0 }, 1, END_PATIENCE / MILLISECOND);
    return status;
}

static void *run_leader(void *context)
{
    struct relay *relay = context;
    relay->result = lead(relay);
    if (relay->result < 0) {
        int code = connection_explain(&relay->connection, relay->result);
        relay->failure = xstrdup(error_text(code));
    }
    eventfd_write(relay->done, 1);
    return NULL;
}

static void interrupt(struct relay *relay, int number)
{
    relay->interrupted_by = number;
    connection_abandon(&relay->connection, "it was interrupted");
}

static void obey(struct relay *relay, struct message *order)
{
    int number = order->type == MESSAGE_END ? SIGTERM : order->value;
    bool ends = number == SIGTERM || number == SIGINT || number == SIGQUIT || number == SIGHUP;
    bool is_connected = mux_is_connected(relay->connection.mux);
    /* Only a person's Ctrl-C gives the last changes up at once. */
    if (relay->phase == FINISHING ? number == SIGINT || (ends && !is_connected)
                                  : ends && (relay->phase == STARTING || !is_connected))
        interrupt(relay, number);
    if (!relay->told_to_end && (order->type == MESSAGE_END || (ends && relay->phase == FINISHING)))
        relay->told_to_end = clock_steady();
    if (relay->phase != RUNNING)
        return;
    if (number == SIGWINCH)
        *order = (struct message){ MESSAGE_RESIZE, far_streams_size(&relay->parts->streams) };
    tell_far(relay, order);
}

static void listen_until_done(struct relay *relay, int signals)
{
    struct pollfd fds[] = { { relay->done, POLLIN, 0 },
                            { relay->parent, POLLIN, 0 },
                            { signals, POLLIN, 0 } };
    while (poll(fds, COUNT(fds), relay->told_to_end ? 1000 : -1) < 0 || !fds[0].revents) {
        AUTO(message) struct message order = { .type = MESSAGE_END };
        if (fds[1].revents && channel_receive(relay->parent, &order) < 0)
            fds[1].fd = -1;
        if (fds[1].revents)
            obey(relay, &order);
        if (fds[2].revents &&
            read(signals, &(struct signalfd_siginfo){ 0 }, sizeof(struct signalfd_siginfo)) > 0)
            obey(relay, &(struct message){ MESSAGE_END });
        int64_t waited = relay->told_to_end ? clock_steady() - relay->told_to_end : 0;
        if (waited > (relay->phase == RUNNING ? END_PATIENCE : FINISH_PATIENCE))
            connection_abandon(&relay->connection, "it does not come to an end");
    }
}

static int conclude(struct relay *relay)
{
    const char *target = relay->job->target->name;
    const struct file_sync *sync = &relay->courier.sync;
    struct far_connection *connection = &relay->connection;
    connection_abandon(connection, "the run has ended");
    far_streams_finish(&relay->parts->streams, connection->mux);
    courier_stop(&relay->courier, say_now);
    /* A pod that has broken the protocol is not kept for what it may have. */
    bool is_broken = connection->pod_has_ended ||
                     (connection->has_pod && text_starts(relay->failure ?: "", FAR_NONSENSE));
    bool has_rest = (relay->failure || sync->stuck.count) && !is_broken &&
                    (relay->phase != STARTING || !connection->has_pod);
    AUTO(mem)
    char *place =
        has_rest && relay->phase != STARTING ? connection_describe_place(connection) : NULL;
    connection_close(connection, has_rest);
    AUTO(mem) char *rest = place ? xformat("; the rest is in %s", place) : xstrdup("");
    AUTO(mem) char *stuck = named_files_describe(&sync->stuck);
    if (relay->failure && relay->phase != STARTING)
        return fail(EREMOTEIO, "the run on %s broke off: %s. What came home is kept%s", target,
                    relay->failure, rest);
    if (relay->failure && !relay->interrupted_by)
        return fail(EREMOTEIO, "cannot run on %s: %s", target, relay->failure);
    if (sync->stuck.count && !relay->failure)
        return fail(EREMOTEIO, "not all has come home from %s: %s%s", target, stuck, rest);
    return channel_tell(relay->parent, MESSAGE_EXITED,
                        relay->failure ? W_EXITCODE(0, relay->interrupted_by) : relay->result);
}

int relay_serve(struct relay_parts *parts, int parent)
{
    const struct remote_launch *job = parts->job;
    const struct launch *launch = job->launch;
    static struct relay relay = { .sending = PTHREAD_MUTEX_INITIALIZER };
    relay.parts = parts;
    relay.job = job;
    relay.parent = parent;
    relay.connection = (struct far_connection){ { job->target, NULL, job->workspace->name, job->top,
                                                  launch->layout->host_home, launch->limits },
                                                launch->store,
                                                launch->id,
                                                .say = say_now,
                                                .is_temporary = job->is_trial };
    far_env_for_transport(job->target->kind, launch->proxy.policy, &relay.connection.env);

    /* `wsfs kill` sends SIGTERM. What the terminal sends comes from the parent. */
    sigset_t all, term;
    sigfillset(&all);
    sigprocmask(SIG_BLOCK, &all, NULL);
    sigemptyset(&term);
    sigaddset(&term, SIGTERM);
    AUTO(fd) int signals = signalfd(-1, &term, SFD_CLOEXEC);
    if (signals < 0 || (relay.done = eventfd(0, EFD_CLOEXEC)) < 0)
        return fail_cause(errno, "cannot wait for signals");
    TRY(connection_prepare(&relay.connection, far_sockets_dial, parts->sockets));
    TRY(relay.control = mux_attach_socket(relay.connection.mux, LANE_CONTROL));
    TRY(courier_open(&relay.courier, job, &relay.connection));
    pthread_t leader;
    TRY(thread_start(&leader, "leader", run_leader, &relay));
    listen_until_done(&relay, signals);
    pthread_join(leader, NULL);
    return conclude(&relay);
}
