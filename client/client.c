#include <poll.h>
#include <signal.h>
#include <sys/socket.h>
#include <sys/syscall.h>

#include "client/call.h"
#include "util/io.h"
#include "util/text.h"

enum {
    ATTEMPTS = 5, /* a daemon that is leaving closes the connection */
    EXIT_WAIT_MS = 30000,
};

static int lost(const struct client *client, int cause)
{
    if (cause != -ECONNRESET && cause != -EPIPE)
        return fail_cause(cause, "cannot talk to the daemon of %s", client->store);
    return fail(ECONNRESET,
                "the daemon has ended; run the command again, and if this recurs see "
                "%s/" DAEMON_LOG,
                client->store);
}

/* Sends the request, and waits for the reply. */
static int call(struct client *client, struct wire *reply)
{
    if (client->request.len > REQUEST_MAX)
        return fail(EMSGSIZE, "a request to the daemon may hold at most %s",
                    text_size(PUT_MAX).text);
    int r = frame_send(client->socket, &client->request);
    struct wire in;
    while (r >= 0 && (r = frame_receive(client->socket, &client->inbox, REPLY_MAX, &in)) >= 0) {
        uint64_t kind = wire_get(&in);
        if (kind == REPLY_DONE) {
            *reply = in;
            return 0;
        }
        if (kind == REPLY_ERROR) {
            int code = (int)(wire_get(&in) & 0xfff);
            return fail(code, "%s", wire_get_text(&in));
        }
        void (*show)(const char *) = kind == REPLY_PROGRESS ? client->progress : client->notice;
        if (show)
            show(wire_get_text(&in));
    }
    return lost(client, r);
}

int call_check(const struct wire *reply)
{
    return reply->bad ? fail(EPROTO, "the daemon's answer is malformed; run 'wsfs stop'") : 0;
}

static struct client *begin_about_client(struct client *client, enum request_kind kind)
{
    frame_begin(&client->request, kind);
    return client;
}

static struct client *begin_about_view(struct view *view, enum request_kind kind)
{
    wire_put(&begin_about_client(view->client, kind)->request, view->handle);
    return view->client;
}

static void receive_view(struct client *client, struct wire *reply, struct view **out)
{
    struct view view = { client, wire_get(reply) };
    view.moment = wire_get(reply);
    if (!reply->bad)
        *out = xmemdup(&view, sizeof view);
}

#define SEND(parameter, send, receive) send;
#define RECEIVE(parameter, send, receive) receive;
#define DEFINE_ASK(kind, ask, serve, about, ...) \
    SIGNATURE(ask, about, __VA_ARGS__) \
    { \
        struct client *sender = begin_about_##about(about, REQUEST_##kind); \
        struct buf *request = &sender->request; \
        struct wire reply; \
        EACH_FIELD(SEND, __VA_ARGS__) \
        if (REQUEST_##kind == REQUEST_RELEASE) \
            return frame_send(sender->socket, request); \
        TRY(call(sender, &reply)); \
        EACH_FIELD(RECEIVE, __VA_ARGS__) \
        return call_check(&reply); \
    }

REQUESTS(DEFINE_ASK)

char *client_mounts_directory(void)
{
    const char *given = getenv("WSFS_MOUNTS"), *state = getenv("XDG_STATE_HOME");
    const char *home = getenv("HOME");
    AUTO(mem)
    char *path = given && *given          ? xstrdup(given)
                 : state && *state == '/' ? path_join(state, "wsfs")
                 : home && *home == '/'   ? path_join(home, ".local/state/wsfs")
                                          : NULL;
    return path ? path_resolve(path) : NULL;
}

static int greet(struct client *client, const struct client_options *options)
{
    AUTO(mem) char *mounts = client_mounts_directory();
    return ask_hello(client, PROTOCOL_VERSION, options->store, options->worktree, options->git_dir,
                     options->common_dir, mounts,
                     options->env ? options->env : &(struct strings){ 0 });
}

static int reach(const struct client_options *options, struct client **out)
{
    AUTO(fd) int dir = open(options->store, O_PATH | O_DIRECTORY | O_CLOEXEC);
    int socket = dir < 0 ? fail_bare(errno) : io_connect(dir, DAEMON_SOCKET);
    if (socket == -ENOENT || socket == -ECONNREFUSED)
        return fail(ECONNREFUSED, "no daemon is running for %s", options->store);
    if (socket < 0)
        return fail(socket, "cannot reach the daemon of %s: %s%s", options->store,
                    strerror(-socket),
                    socket == -EACCES ? "; run wsfs as the user who owns that directory" : "");
    AUTO(client) struct client *client = xmalloc(sizeof *client);
    *client =
        (struct client){ socket, 0, xstrdup(options->store), options->progress, options->notice };
    struct ucred peer;
    if (getsockopt(socket, SOL_SOCKET, SO_PEERCRED, &peer, &(socklen_t){ sizeof peer }) < 0)
        return lost(client, fail_bare(errno));
    if (peer.uid != geteuid())
        return fail(EACCES, "the daemon of %s belongs to user %u; run wsfs as that user",
                    options->store, peer.uid);
    client->daemon = peer.pid;
    if (!options->any_version)
        TRY(greet(client, options));
    *out = TAKE(client);
    return 0;
}

int client_connect(const struct client_options *options, struct client **out)
{
    int r = reach(options, out);
    for (int i = 0; i < ATTEMPTS && (r == -ECONNREFUSED || r == -ECONNRESET); i++) {
        if (options->no_start)
            return fail(ECONNREFUSED, "no daemon is running for %s", options->store);
        TRY(daemon_spawn(options->store));
        r = reach(options, out);
    }
    return r;
}

void client_close(struct client *client)
{
    if (!client)
        return;
    close(client->socket);
    free(client->store);
    buf_drop(&client->request);
    buf_drop(&client->inbox.bytes);
    free(client);
}

pid_t client_daemon_pid(const struct client *client)
{
    return client->daemon;
}

int client_stop(struct client *client)
{
    AUTO(fd) int process = (int)syscall(SYS_pidfd_open, client->daemon, 0);
    int r = ask_stop(client);
    /* The daemon leaves the connection open until it exits. */
    struct pollfd end = { process >= 0 ? process : client->socket, POLLIN, 0 };
    if (TEMP_FAILURE_RETRY(poll(&end, 1, EXIT_WAIT_MS)) == 0)
        return fail(ETIMEDOUT, "the daemon, process %d, has not ended", client->daemon);
    return r == -ECONNRESET ? 0 : r;
}

DEFINE_LIST_DROP(faults, fault, free(fault->workspace), free(fault->path), free(fault->text))

int client_gc(struct client *client, struct gc_report *out)
{
    return ask_gc(client, &out->volumes, &out->steps, &out->bytes);
}
