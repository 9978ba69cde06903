/* Each connection has a thread: one that waits for a person, a command or a resolver holds up no
 * other. Every such wait ends with `stop`. */
#include "sandbox/proxy/proxy.h"

#include <semaphore.h>
#include <sys/prctl.h>
#include <sys/resource.h>

#include "sandbox/proxy/connection.h"
#include "sandbox/proxy/trust.h"
#include "util/error.h"
#include "util/thread.h"

enum {
    CONNECTIONS_MAX = 1024,
    DESCRIPTORS_WANTED = 5 * CONNECTIONS_MAX,
};

struct proxy {
    struct service service;
    sem_t room; /* for how many more connections */
};

struct accepted {
    struct proxy *proxy;
    struct route route;
    int fd;
};

int proxy_open(const struct proxy_spec *spec, struct buf *bundle, struct proxy **out)
{
    if (prctl(PR_SET_DUMPABLE, 0) < 0)
        return fail_cause(errno, "cannot protect the proxy's memory");
    struct proxy *proxy = *out = xmalloc(sizeof *proxy);
    proxy->service = (struct service){ .spec = *spec,
                                       .dialer = { spec->policy, -1, PTHREAD_MUTEX_INITIALIZER },
                                       .reporting = PTHREAD_MUTEX_INITIALIZER };
    sem_init(&proxy->room, false, CONNECTIONS_MAX);
    if (proxy_policy_decrypts(spec->policy)) {
        TRY(authority_new(&proxy->service.authority));
        TRY(authority_certificate(proxy->service.authority, bundle));
    }
    if (proxy_policy_needs_bundle(spec->policy))
        trust_collect(&spec->policy->env, bundle);
    return 0;
}

static void *serve_connection(void *context)
{
    AUTO(mem) struct accepted *accepted = context;
    connection_serve(&accepted->proxy->service, accepted->fd, &accepted->route);
    close(accepted->fd);
    sem_post(&accepted->proxy->room);
    return NULL;
}

static void admit(void *context, size_t listener, int fd)
{
    struct proxy *proxy = context;
    struct accepted *accepted = xmemdup(&(struct accepted){ proxy, .fd = fd }, sizeof *accepted);
    if (listener)
        accepted->route = proxy->service.bases.items[listener - 1];
    if (sem_trywait(&proxy->room) == 0) {
        if (thread_start(NULL, "proxy", serve_connection, accepted) == 0)
            return;
        sem_post(&proxy->room);
    }
    connection_turn_away(&proxy->service, fd);
    close(fd);
    free(accepted);
}

int proxy_serve(struct proxy *proxy, const int *listeners, int stop)
{
    struct rlimit limit;
    if (getrlimit(RLIMIT_NOFILE, &limit) == 0 && limit.rlim_cur < DESCRIPTORS_WANTED) {
        limit.rlim_cur = MIN(limit.rlim_max, DESCRIPTORS_WANTED);
        setrlimit(RLIMIT_NOFILE, &limit);
    }
    struct service *service = &proxy->service;
    size_t count = 1;
    VEC_EACH (credential, &service->spec.policy->credentials) {
        if (!credential->base_url_env)
            continue;
        int port = socket_port(listeners[count++]);
        TRY(port);
        VEC_PUSH(&service->bases, (struct route){ credential->bound, true, port });
    }
    service->dialer.stop = stop;
    service->vault = vault_new(service->spec.policy, stop);
    int r = socket_accept_each(listeners, count, stop, admit, proxy);
    for (size_t i = 0; r == 0 && i < CONNECTIONS_MAX; i++)
        TEMP_FAILURE_RETRY(sem_wait(&proxy->room));
    return r;
}
