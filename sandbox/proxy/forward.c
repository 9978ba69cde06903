#include "sandbox/proxy/forward.h"

#include "sandbox/proxy/closed_port.h"
#include "sandbox/proxy/upstream.h"
#include "util/error.h"
#include "util/io.h"
#include "util/text.h"
#include "util/thread.h"

#define PROBE_PATIENCE (5 * SECOND)

int forward_parse(const char *text, struct forward *out)
{
    *out = (struct forward){ .socket = *text == '/' ? xstrdup(text) : NULL };
    if (out->socket)
        return 0;
    size_t len = strcspn(text, ":");
    AUTO(mem) char *inner = xformat("localhost:%.*s", (int)len, text);
    int r = endpoint_parse(inner, strlen(inner), 0, &out->host);
    out->port = out->host.port;
    if (r >= 0 && text[len])
        r = endpoint_parse(text + len + 1, strlen(text + len + 1), 0, &out->host);
    if (r < 0 || !out->host.port)
        return fail(EINVAL, "'%s' is not PORT, PORT:HOST:HOSTPORT or a socket's absolute path",
                    text);
    return 0;
}

void forward_drop(struct forward *forward)
{
    free(forward->socket);
}

DEFINE_LIST_DROP(forwards, forward, forward_drop(forward))

char *forward_target(const struct forward *forward)
{
    return forward->socket ? text_safe(forward->socket)
                           : xstrdup(endpoint_show(&forward->host, 0).text);
}

static int connect_to_socket(const char *path)
{
    AUTO(mem) char *parent = xmemdup(path, path_name(path) - path);
    AUTO(fd) int dir = open(parent, O_PATH | O_CLOEXEC);
    AUTO(fd) int fd = dir < 0 ? fail_bare(errno) : io_connect(dir, path_name(path));
    TRY(fd);
    return fcntl(fd, F_SETFL, O_NONBLOCK) < 0 ? fail_bare(errno) : fd_take(&fd);
}

static int connect_to_host(const struct endpoint *host, int stop, int64_t deadline)
{
    struct addresses list;
    struct stream stream = { -1, stop };
    TRY(resolve_host(host->host, stop, deadline, &list));
    TRY(closed_port_check(&list, host->port));
    TRY(upstream_connect(&list, host->port, &stream, deadline));
    return stream.fd;
}

int forward_connect(const struct forward *forward, int stop, int64_t deadline)
{
    int fd = forward->socket ? connect_to_socket(forward->socket)
                             : connect_to_host(&forward->host, stop, deadline);
    AUTO(mem) char *target = fd < 0 ? forward_target(forward) : NULL;
    return fd < 0 ? fail(fd, "cannot reach %s: %s", target, error_text(fd)) : fd;
}

static bool is_taken(const struct address *address, uint16_t port)
{
    struct socket_address at = address_with_port(address, port);
    AUTO(fd) int fd = socket(at.any.sa_family, SOCK_STREAM | SOCK_CLOEXEC, 0);
    return fd >= 0 && setsockopt(fd, SOL_SOCKET, SO_REUSEADDR, &(int){ 1 }, sizeof(int)) == 0 &&
           bind(fd, &at.any, at.len) < 0 && errno == EADDRINUSE;
}

int forward_probe(const struct forward *forward)
{
    /* A debugger, for one, takes only its first connection. */
    struct addresses local = { 0 };
    if (!forward->socket && endpoint_is_loopback(&forward->host))
        TRY(resolve_host(forward->host.host, -1, NO_DEADLINE, &local));
    TRY(closed_port_check(&local, forward->host.port));
    for (size_t i = 0; i < local.count; i++)
        if (is_taken(&local.items[i], forward->host.port))
            return 0;
    AUTO(fd) int fd = forward_connect(forward, -1, clock_steady() + PROBE_PATIENCE);
    return MIN(fd, 0);
}
