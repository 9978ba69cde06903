/* An event loop accepts connections, and each then has a thread: one that waits for a person, a
 * command or a resolver holds up no other. */
#include "sandbox/proxy/proxy.h"

#include <event2/event.h>
#include <event2/listener.h>
#include <netinet/in.h>
#include <netinet/tcp.h>
#include <sys/prctl.h>
#include <sys/resource.h>

#include "sandbox/proxy/connection.h"
#include "sandbox/proxy/trust.h"
#include "util/error.h"
#include "util/thread.h"

enum {
    CONNECTIONS_MAX = 1024,
    DESCRIPTORS_WANTED = 5 * CONNECTIONS_MAX,
    ACCEPT_PAUSE_MS = 50,
};

struct listener {
    struct proxy *proxy;
    struct evconnlistener *events;
    struct route route;
};

struct accepted {
    const struct listener *listener;
    int fd;
    pthread_t thread;
    bool finished; /* under the proxy's lock, with the closing of `fd` */
};

struct proxy {
    struct service service;
    pthread_mutex_t lock;
    VEC(struct accepted *) connections; /* the event loop's alone */
};

int proxy_open(const struct proxy_spec *spec, struct proxy **out)
{
    if (prctl(PR_SET_DUMPABLE, 0) < 0)
        return fail_cause(errno, "cannot protect the proxy's memory");
    AUTO(proxy) struct proxy *proxy = xmalloc(sizeof *proxy);
    *proxy = (struct proxy){ .service = { .spec = *spec,
                                          .dialer = { spec->policy, -1, PTHREAD_MUTEX_INITIALIZER },
                                          .reporting = PTHREAD_MUTEX_INITIALIZER },
                             .lock = PTHREAD_MUTEX_INITIALIZER };
    if (proxy_policy_decrypts(spec->policy))
        TRY(authority_new(&proxy->service.authority));
    *out = TAKE(proxy);
    return 0;
}

int proxy_bundle(const struct proxy *proxy, struct buf *out)
{
    if (proxy->service.authority)
        TRY(authority_certificate(proxy->service.authority, out));
    trust_collect(&proxy->service.spec.policy->env, out);
    return 0;
}

static void *serve_connection(void *context)
{
    struct accepted *connection = context;
    struct proxy *proxy = connection->listener->proxy;
    connection_serve(&proxy->service, connection->fd, &connection->listener->route);
    LOCKED(&proxy->lock);
    close(connection->fd);
    connection->finished = true;
    return NULL;
}

/* Joins the threads that have finished, and with `all` makes the others finish first. */
static void reap_connections(struct proxy *proxy, bool all)
{
    size_t kept = 0;
    VEC_EACH (connection, &proxy->connections) {
        pthread_mutex_lock(&proxy->lock);
        bool finished = (*connection)->finished;
        if (all && !finished)
            shutdown((*connection)->fd, SHUT_RDWR);
        pthread_mutex_unlock(&proxy->lock);
        if (!all && !finished) {
            proxy->connections.items[kept++] = *connection;
            continue;
        }
        pthread_join((*connection)->thread, NULL);
        free(*connection);
    }
    proxy->connections.count = kept;
}

static void admit(UNUSED struct evconnlistener *events, evutil_socket_t fd,
                  UNUSED struct sockaddr *address, UNUSED int len, void *context)
{
    const struct listener *listener = context;
    struct proxy *proxy = listener->proxy;
    reap_connections(proxy, false);
    setsockopt(fd, IPPROTO_TCP, TCP_NODELAY, &(int){ 1 }, sizeof(int));
    struct accepted *connection = xmemdup(&(struct accepted){ listener, fd }, sizeof *connection);
    if (proxy->connections.count < CONNECTIONS_MAX &&
        thread_start(&connection->thread, "proxy", serve_connection, connection) == 0) {
        VEC_PUSH(&proxy->connections, connection);
        return;
    }
    connection_turn_away(&proxy->service, fd);
    close(fd);
    free(connection);
}

/* Out of descriptors or memory: the connection stays in the queue until another has ended. */
static void pause_accepting(UNUSED struct evconnlistener *events, UNUSED void *context)
{
    poll(NULL, 0, ACCEPT_PAUSE_MS);
}

static void leave_loop(UNUSED evutil_socket_t fd, UNUSED short events, void *base)
{
    event_base_loopbreak(base);
}

static int open_listener(struct listener *listener, struct event_base *base, int fd,
                         const struct credential *credential)
{
    struct sockaddr_in address = { 0 };
    if (getsockname(fd, (struct sockaddr *)&address, &(socklen_t){ sizeof address }) < 0 ||
        evutil_make_socket_nonblocking(fd) < 0)
        return fail_cause(errno, "cannot set up the proxy's port");
    if (credential) {
        listener->route = (struct route){ credential->bound, true, ntohs(address.sin_port) };
        VEC_PUSH(&listener->proxy->service.bases, listener->route);
    }
    listener->events = evconnlistener_new(base, admit, listener, LEV_OPT_CLOSE_ON_EXEC, 0, fd);
    if (!listener->events)
        return fail(EIO, "cannot listen on the proxy's port");
    evconnlistener_set_error_cb(listener->events, pause_accepting);
    return 0;
}

static int run_loop(struct proxy *proxy, struct event_base *base, const int *sockets, int stop)
{
    const struct proxy_policy *policy = proxy->service.spec.policy;
    size_t count = proxy_policy_listeners(policy);
    AUTO(mem) struct listener *listeners = xcalloc(count, sizeof *listeners);
    int r = 0;
    for (size_t i = 0; r == 0 && i < count; i++) {
        listeners[i].proxy = proxy;
        r = open_listener(&listeners[i], base, sockets[i], policy_listener(policy, i));
    }
    if (r == 0 && (event_base_once(base, stop, EV_READ, leave_loop, base, NULL) < 0 ||
                   event_base_dispatch(base) < 0))
        r = fail(EIO, "the proxy's event loop failed");
    reap_connections(proxy, true);
    for (size_t i = 0; i < count && listeners[i].events; i++)
        evconnlistener_free(listeners[i].events);
    return r;
}

int proxy_serve(struct proxy *proxy, const int *listeners, int stop)
{
    struct rlimit limit;
    if (getrlimit(RLIMIT_NOFILE, &limit) == 0 && limit.rlim_cur < DESCRIPTORS_WANTED) {
        limit.rlim_cur = MIN(limit.rlim_max, DESCRIPTORS_WANTED);
        setrlimit(RLIMIT_NOFILE, &limit);
    }
    struct event_base *base = event_base_new();
    if (!base)
        return fail(EIO, "cannot start the proxy's event loop");
    proxy->service.dialer.stop = stop;
    proxy->service.vault = vault_new(proxy->service.spec.policy, stop);
    int r = run_loop(proxy, base, listeners, stop);
    vault_free(TAKE(proxy->service.vault));
    event_base_free(base);
    return r;
}

void proxy_free(struct proxy *proxy)
{
    authority_free(proxy->service.authority);
    dialer_drop(&proxy->service.dialer);
    free(proxy->service.bases.items);
    free(proxy->connections.items);
    free(proxy);
}
