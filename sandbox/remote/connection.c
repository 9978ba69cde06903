#include "sandbox/remote/connection.h"

#include <poll.h>
#include <sys/eventfd.h>

#include "sandbox/far/folder.h"
#include "util/error.h"
#include "util/io.h"
#include "util/text.h"
#include "util/thread.h"

#define ATTEMPT_MAX (40 * SECOND)
#define CROWD_PATIENCE (20 * SECOND)

enum {
    FIRST_PAUSE_MS = 100,
    PAUSE_MAX_MS = 5000,
    /* Seconds by which the far side waits longer: either side may notice a break this much later.
     */
    FAR_MARGIN = 5,
};

int connection_prepare(struct far_connection *connection, mux_dial_fn *dial, void *context)
{
    const struct remote_target *target = connection->pod.target;
    bool is_pod = target->kind == TARGET_KUBE;
    connection->greeting = (struct far_greeting){
        connection->run_id,
        .confinement = target->kind != TARGET_SSH   ? CONFINE_NEVER
                       : target->account_is_sandbox ? CONFINE_IF_POSSIBLE
                                                    : CONFINE_ALWAYS,
        .top = connection->pod.top,
        .has_top = is_pod,
        .patience = target->patience + FAR_MARGIN,
        .limits = is_pod ? (struct run_limits){ 0 } : *connection->pod.limits,
    };
    if ((connection->stop = eventfd(0, EFD_CLOEXEC)) < 0)
        return fail_cause(errno, "cannot make an eventfd");
    TRY(io_random_hex(connection->run_id, sizeof connection->run_id));
    return mux_start(true, dial, context, &connection->mux);
}

static int dial(struct far_connection *connection, int64_t deadline)
{
    struct process *process = &connection->transport.process;
    transport_drop(&connection->transport);
    TRY(transport_dial(&(struct dialing){ connection->pod.target, connection->place.name,
                                          connection->env.items, connection->stop, deadline },
                       &connection->greeting, &connection->transport));
    mux_connect(connection->mux, fd_take(&process->out), fd_take(&process->in));
    connection->greeting.resumes = true;
    return 0;
}

/* By default an sshd turns callers away while ten others log in, as a `try`'s attempts do. */
static int dial_first(struct far_connection *connection)
{
    int64_t began = clock_steady(), patience = (int64_t)connection->pod.target->patience * SECOND;
    for (int pause = FIRST_PAUSE_MS;; pause = MIN(2 * pause, PAUSE_MAX_MS)) {
        int r = dial(connection, began + patience);
        if (r != -EHOSTUNREACH || !strstr(error_text(r), "kex_exchange_identification") ||
            clock_steady() - began > MIN(patience / 2, CROWD_PATIENCE))
            return r;
        poll(&(struct pollfd){ connection->stop, POLLIN, 0 }, 1, pause + (int)(began % pause));
    }
}

/* The cluster knows better than kubectl's exec why that has failed. */
static int ask_cluster(const struct far_connection *connection, int code)
{
    AUTO(mem) char *cause = xstrdup(error_text(code));
    TRY(connection->has_pod && code != -ECANCELED
            ? pod_check(connection->pod.target, connection->place.name)
            : 0);
    return fail(code, "%s", cause);
}

static int redial(struct far_connection *connection)
{
    const struct remote_target *target = connection->pod.target;
    int64_t limit = clock_steady() + (int64_t)target->patience * SECOND;
    for (int pause = FIRST_PAUSE_MS;; pause = MIN(2 * pause, PAUSE_MAX_MS)) {
        int r = dial(connection, MIN(clock_steady() + ATTEMPT_MAX, limit + FAR_MARGIN * SECOND));
        if (r >= 0 && pause > FIRST_PAUSE_MS)
            connection->say("%s is back", target->name);
        if (r >= 0)
            return 0;
        int cause = ask_cluster(connection, r);
        connection->pod_has_ended = cause == -ESRCH && r != -ESRCH;
        if (cause == -ESRCH || cause == -ECANCELED)
            return cause;
        if (clock_steady() >= limit)
            return fail(cause, "the connection has been lost for %s: %s",
                        text_duration(target->patience).text, error_text(cause));
        if (pause == FIRST_PAUSE_MS)
            connection->say("lost %s; the command goes on there, and wsfs tries again for %s",
                            target->name, text_duration(target->patience).text);
        poll(&(struct pollfd){ connection->stop, POLLIN, 0 }, 1, pause);
    }
}

static void *keep_connected(void *context)
{
    struct far_connection *connection = context;
    struct mux *mux = connection->mux;
    while (!mux_ending(mux)) {
        struct pollfd fds[] = { { mux_news(mux), POLLIN, 0 },
                                { connection->transport.process.err, POLLIN, 0 } };
        poll(fds, COUNT(fds), -1);
        eventfd_read(fds[0].fd, &(eventfd_t){ 0 });
        if (fds[1].revents)
            transport_listen(&connection->transport);
        if (mux_is_connected(mux) || mux_ending(mux))
            continue;
        int r = connection->is_closing ? fail_bare(EPIPE) : redial(connection);
        if (r < 0)
            mux_end(mux, error_text(r));
    }
    return NULL;
}

int connection_open(struct far_connection *connection)
{
    const struct remote_target *target = connection->pod.target;
    TRY(far_place_claim(connection->store, connection->id, target, &connection->place));
    connection->pod.name = connection->place.name;
    connection->has_pod = target->kind == TARGET_KUBE;
    if (connection->has_pod) {
        TRY(pod_create(&connection->pod));
        TRY(pod_await(target, connection->place.name, connection->stop, connection->say));
    }
    int r = dial_first(connection);
    TRY(r < 0 ? ask_cluster(connection, r) : 0);
    TRY(thread_start(&connection->keeper, "connection", keep_connected, connection));
    connection->has_keeper = true;
    return 0;
}

void connection_abandon(struct far_connection *connection, const char *reason)
{
    mux_end(connection->mux, reason);
    eventfd_write(connection->stop, 1);
}

void connection_close(struct far_connection *connection, bool has_rest)
{
    KEEP_ERROR;
    connection_abandon(connection, "the run has ended");
    if (connection->has_keeper)
        pthread_join(connection->keeper, NULL);
    transport_drop(&connection->transport);
    bool goes = connection->has_pod || (connection->is_temporary && connection->has_keeper);
    if (goes && !has_rest &&
        far_place_remove(connection->pod.target, &connection->place, connection->env.items) < 0 &&
        connection->has_keeper)
        connection->say("the %s %s stays until 'wsfs gc': %s",
                        connection->has_pod ? "pod" : "folder", connection->place.name,
                        error_message());
    if (connection->has_keeper && !has_rest)
        far_place_note_rest(&connection->place, false);
    far_place_drop(&connection->place);
}

int connection_explain(struct far_connection *connection, int code)
{
    const char *ending = mux_ending(connection->mux);
    AUTO(mem) char *cut = xformat("%.2000s", ending ?: error_text(code)), *cause = text_safe(cut);
    if (!ending && (code == -EPIPE || code == -ECONNRESET))
        return fail(EREMOTEIO, "wsfs's server there has ended");
    return fail(EREMOTEIO, "%s",
                !ending && code == -EPROTO && !text_starts(cause, "it ")
                    ? "it sent something else than wsfs's stream"
                    : cause);
}

char *connection_describe_place(const struct far_connection *connection)
{
    const char *name = connection->place.name;
    if (connection->has_pod)
        return xformat("%s in the pod %s, until its deadline or 'wsfs gc'", connection->pod.top,
                       name);
    return xformat("%s%s/" FOLDER_TREE " on %s, and comes with this workspace's next run there",
                   *name == '/' ? "" : "~/", name, connection->pod.target->name);
}
