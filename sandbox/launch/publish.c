#include "sandbox/launch/publish.h"

#include <signal.h>
#include <sys/prctl.h>

#include "sandbox/guest/channel.h"
#include "sandbox/launch/child.h"
#include "sandbox/launch/runs.h"
#include "sandbox/proxy/upstream.h"
#include "util/error.h"
#include "util/io.h"
#include "util/text.h"
#include "util/thread.h"

struct connection {
    const struct publisher *publisher;
    int outer;
    uint16_t port;
};

int publisher_add(struct publisher *publisher, const char *text)
{
    const char *colon = strchr(text, ':');
    AUTO(mem) char *first = xmemdup(text, strcspn(text, ":"));
    uint64_t outer, inner;
    if (text_parse_number(first, &outer) < 0 ||
        text_parse_number(colon ? colon + 1 : text, &inner) < 0 || outer > UINT16_MAX ||
        inner > UINT16_MAX || !inner)
        return fail(EINVAL, "--publish takes PORT or PORT:INNER, from 1 to 65535, not '%s'", text);
    AUTO(fd) int fd = socket_listen(outer);
    if (fd < 0)
        return fail(fd, "cannot publish on port %s: %s; --publish 0:%u takes a free one", first,
                    strerror(-fd), (unsigned)inner);
    int port = socket_port(fd);
    TRY(port);
    VEC_PUSH(&publisher->ports, (struct published_port){ port, inner });
    VEC_PUSH(&publisher->listeners, fd_take(&fd));
    return 0;
}

static int reach_far(const struct connection *connection, struct stream *server)
{
    const struct publisher *publisher = connection->publisher;
    AUTO(mem) char *folder = runs_private_path(publisher->store, publisher->id, "sockets");
    AUTO(mem) char *name = xformat(FAR_PORTS_SOCKET, publisher->far_run);
    AUTO(fd) int dir = open(folder, O_PATH | O_CLOEXEC);
    TRY(server->fd = io_connect(dir, name));
    TRY(socket_send(server->fd, &connection->port, sizeof connection->port, NULL, 0));
    return fcntl(server->fd, F_SETFL, O_NONBLOCK) < 0 ? fail_bare(errno) : 0;
}

/* A server that listens on "localhost" may have taken either address. */
static int reach_here(const struct connection *connection, struct stream *server)
{
    struct addresses both;
    TRY(resolve_host("localhost", -1, NO_DEADLINE, &both));
    return upstream_connect(&both, connection->port, server, NO_DEADLINE);
}

static void *relay(void *context)
{
    AUTO(mem) struct connection *connection = context;
    AUTO(stream) struct stream client = { connection->outer, -1 }, server = { -1, -1 };
    if ((connection->publisher->far_run ? reach_far : reach_here)(connection, &server) == 0)
        stream_relay(&client, &server, 0);
    fd_drop(&client.fd);
    fd_drop(&server.fd);
    return NULL;
}

static void admit(const struct publisher *publisher, int listener, uint16_t port)
{
    int fd = socket_accept(listener);
    if (fd < 0)
        return;
    struct connection *connection =
        xmemdup(&(struct connection){ publisher, fd, port }, sizeof *connection);
    if (thread_start(NULL, "publish", relay, connection) < 0) {
        close(fd);
        free(connection);
    }
}

static void *accept_all(void *context)
{
    const struct publisher *publisher = context;
    size_t count = publisher->listeners.count;
    AUTO(mem) struct pollfd *fds = xcalloc(count, sizeof *fds);
    for (size_t i = 0; i < count; i++)
        fds[i] = (struct pollfd){ publisher->listeners.items[i], POLLIN, 0 };
    while (TEMP_FAILURE_RETRY(poll(fds, count, -1)) >= 0)
        for (size_t i = 0; i < count; i++)
            if (fds[i].revents)
                admit(publisher, fds[i].fd, publisher->ports.items[i].inner);
    return NULL;
}

/* The listeners stay in the host's network; sockets made from now on are in the sandbox's. */
static int serve(struct publisher *publisher, int network, int channel)
{
    TRY(ports_announce(publisher->store, publisher->id, &publisher->ports));
    int r = publisher->far_run ? 0 : child_enter_network(network);
    if (r < 0)
        return fail_cause(r, "cannot enter the workspace's network");
    /* If the parent has already gone, telling it fails. */
    if (publisher->outlives
            ? setsid() < 0 || chdir("/") < 0 || dup2(STDIN_FILENO, STDERR_FILENO) < 0
            : prctl(PR_SET_PDEATHSIG, SIGKILL) < 0)
        return fail_bare(errno);
    if (publisher->outlives)
        TRY(thread_start(NULL, "publish", accept_all, publisher));
    TRY(channel_tell(channel, MESSAGE_RESULT, 0));
    if (publisher->outlives)
        return runs_await_end(publisher->store, publisher->id, network, publisher->far_run);
    accept_all(publisher);
    return 0;
}

int publisher_start(struct publisher *publisher, int network)
{
    if (!publisher->ports.count)
        return 0;
    struct process *helper = &publisher->process;
    TRY(child_helper(publisher->listeners.items, publisher->listeners.count, network, helper));
    if (!helper->pid)
        channel_exit(helper->in, serve(publisher, network, helper->in));
    AUTO(message) struct message ready = { 0 };
    TRY(channel_expect(helper->in, MESSAGE_RESULT, &ready));
    if (publisher->outlives) {
        close(helper->in);
        *helper = (struct process){ 0 };
    }
    return 0;
}

void publisher_drop(struct publisher *publisher)
{
    process_drop(&publisher->process);
    VEC_FREE(&publisher->listeners, listener, close(*listener));
    free(publisher->ports.items);
}
