#include "sandbox/launch/publish.h"

#include <netinet/in.h>
#include <netinet/tcp.h>
#include <poll.h>
#include <signal.h>
#include <sys/prctl.h>

#include "sandbox/launch/channel.h"
#include "sandbox/launch/child.h"
#include "util/error.h"
#include "util/text.h"
#include "util/thread.h"

enum {
    PIECE = 65536,
    OUT_OF_DESCRIPTORS_MS = 100,
};

struct connection {
    int outer;
    uint16_t port;
};

/* One direction of a connection. */
struct flow {
    int from, to;
    char data[PIECE];
    size_t sent, len;
    bool ended;
};

static struct sockaddr_in loopback(uint16_t port)
{
    return (struct sockaddr_in){ AF_INET, htons(port), { htonl(INADDR_LOOPBACK) } };
}

int socket_port(int fd)
{
    struct sockaddr_in address = { 0 };
    if (getsockname(fd, (struct sockaddr *)&address, &(socklen_t){ sizeof address }) < 0)
        return fail_cause(errno, "cannot find a socket's port");
    return ntohs(address.sin_port);
}

int publisher_add(struct publisher *publisher, const char *text)
{
    const char *colon = strchr(text, ':');
    AUTO(mem) char *first = xmemdup(text, strcspn(text, ":"));
    uint64_t outer, inner;
    if (text_parse_number(first, &outer) < 0 ||
        text_parse_number(colon ? colon + 1 : text, &inner) < 0 || outer > UINT16_MAX ||
        inner > UINT16_MAX || !inner)
        return fail(EINVAL, "--publish takes PORT or PORT:INNER, from 1 to 65535, not '%s'", text);
    struct sockaddr_in address = loopback(outer);
    AUTO(fd) int fd = socket(AF_INET, SOCK_STREAM | SOCK_CLOEXEC | SOCK_NONBLOCK, 0);
    if (fd < 0 || setsockopt(fd, SOL_SOCKET, SO_REUSEADDR, &(int){ 1 }, sizeof(int)) < 0 ||
        bind(fd, (struct sockaddr *)&address, sizeof address) < 0 || listen(fd, SOMAXCONN) < 0)
        return fail(errno, "cannot publish on port %s: %s; --publish 0:%u takes a free one", first,
                    strerror(errno), (unsigned)inner);
    int port = socket_port(fd);
    TRY(port);
    VEC_PUSH(&publisher->ports, (struct published_port){ port, inner, fd_take(&fd) });
    return 0;
}

static int connect_to(const void *address, socklen_t len)
{
    int family = ((const struct sockaddr *)address)->sa_family;
    AUTO(fd) int fd = socket(family, SOCK_STREAM | SOCK_CLOEXEC, 0);
    return fd < 0 || connect(fd, address, len) < 0 ? -errno : fd_take(&fd);
}

/* A server that listens on "localhost" may have taken either address. */
static int connect_inside(uint16_t port)
{
    struct sockaddr_in four = loopback(port);
    struct sockaddr_in6 six = { AF_INET6, htons(port), .sin6_addr = IN6ADDR_LOOPBACK_INIT };
    int fd = connect_to(&four, sizeof four);
    return fd >= 0 ? fd : connect_to(&six, sizeof six);
}

static struct pollfd flow_waits_for(const struct flow *flow)
{
    if (flow->sent < flow->len)
        return (struct pollfd){ flow->to, POLLOUT, 0 };
    return (struct pollfd){ flow->ended ? -1 : flow->from, POLLIN, 0 };
}

static int flow_advance(struct flow *flow)
{
    ssize_t n;
    if (flow->sent < flow->len) {
        n = send(flow->to, flow->data + flow->sent, flow->len - flow->sent, MSG_DONTWAIT);
        flow->sent += MAX(n, 0);
    } else {
        n = recv(flow->from, flow->data, sizeof flow->data, MSG_DONTWAIT);
        flow->sent = 0;
        flow->len = MAX(n, 0);
        flow->ended = n == 0;
        if (flow->ended)
            shutdown(flow->to, SHUT_WR);
    }
    return n < 0 && errno != EAGAIN && errno != EINTR ? -errno : 0;
}

static void *relay(void *context)
{
    AUTO(mem) struct connection *connection = context;
    AUTO(fd) int outer = connection->outer;
    AUTO(fd) int inner = connect_inside(connection->port);
    if (inner < 0)
        return NULL;
    struct flow flows[] = { { outer, inner }, { inner, outer } };
    for (size_t i = 0; i < COUNT(flows); i++)
        setsockopt(flows[i].to, IPPROTO_TCP, TCP_NODELAY, &(int){ 1 }, sizeof(int));
    while (!flows[0].ended || !flows[1].ended) {
        struct pollfd fds[] = { flow_waits_for(&flows[0]), flow_waits_for(&flows[1]) };
        if (poll(fds, COUNT(fds), -1) < 0 && errno != EINTR)
            return NULL;
        for (size_t i = 0; i < COUNT(flows); i++)
            if (fds[i].revents && flow_advance(&flows[i]) < 0)
                return NULL;
    }
    return NULL;
}

static void accept_one(const struct published_port *port)
{
    struct connection accepted = { accept4(port->listener, NULL, NULL, SOCK_CLOEXEC), port->inner };
    if (accepted.outer < 0) {
        poll(NULL, 0, errno == EAGAIN ? 0 : OUT_OF_DESCRIPTORS_MS);
        return;
    }
    struct connection *connection = xmemdup(&accepted, sizeof accepted);
    if (thread_start(NULL, "publish", relay, connection) < 0) {
        close(accepted.outer);
        free(connection);
    }
}

/* The listeners stay in the host's network; sockets made from now on are in the sandbox's. */
static int serve(const struct publisher *publisher, int network, int channel)
{
    int r = child_enter_network(network);
    if (r < 0)
        return fail_cause(r, "cannot enter the workspace's network");
    /* If the parent has already gone, telling it fails. */
    if (prctl(PR_SET_PDEATHSIG, SIGKILL) < 0)
        return -errno;
    TRY(channel_tell(channel, MESSAGE_RESULT, 0));
    AUTO(vec) VEC(struct pollfd) fds = { 0 };
    VEC_EACH (port, &publisher->ports)
        VEC_PUSH(&fds, (struct pollfd){ port->listener, POLLIN, 0 });
    while (TEMP_FAILURE_RETRY(poll(fds.items, fds.count, -1)) >= 0)
        for (size_t i = 0; i < fds.count; i++)
            if (fds.items[i].revents)
                accept_one(&publisher->ports.items[i]);
    return -errno;
}

int publisher_start(struct publisher *publisher, int network)
{
    if (!publisher->ports.count)
        return 0;
    int ends[2];
    TRY(channel_pair(ends));
    AUTO(fd) int channel = ends[0];
    AUTO(vec) VEC(int) keep = { 0 };
    VEC_PUSH(&keep, ends[1]);
    VEC_PUSH(&keep, network);
    VEC_EACH (port, &publisher->ports)
        VEC_PUSH(&keep, port->listener);
    int r = child_helper(keep.items, keep.count, &publisher->process);
    if (r > 0) {
        channel_fail(ends[1], serve(publisher, network, ends[1]));
        _exit(EXIT_FAILURE);
    }
    close(ends[1]);
    TRY(r);
    AUTO(message) struct message ready = { 0 };
    return channel_expect(channel, MESSAGE_RESULT, &ready);
}

void publisher_drop(struct publisher *publisher)
{
    process_drop(&publisher->process);
    VEC_EACH (port, &publisher->ports)
        close(port->listener);
    free(publisher->ports.items);
}
