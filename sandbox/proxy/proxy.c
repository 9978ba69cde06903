/* Each connection has a thread: one that waits for a person, a command or a resolver holds up no
 * other. Every such wait ends with `stop`. */
#include "sandbox/proxy/proxy.h"

#include <semaphore.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/timerfd.h>

#include "sandbox/guest/outside.h"
#include "sandbox/proxy/connection.h"
#include "sandbox/proxy/names.h"
#include "sandbox/proxy/trust.h"
#include "util/error.h"
#include "util/text.h"
#include "util/thread.h"

enum {
    CONNECTIONS_MAX = 1024,
    GUESTS_MAX = 16,
    DESCRIPTORS_WANTED = 5 * CONNECTIONS_MAX,
    LATE_STOP_SECONDS = 1,
};

struct proxy {
    struct service service;
    sem_t room;    /* for how many more connections */
    sem_t guests;  /* and for how many more of the guest's requests, which are held whole */
    int late_stop; /* a timer: what a command sent to a service as it ended still arrives */
};

struct accepted {
    struct proxy *proxy;
    const struct entrance *entrance;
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
    sem_init(&proxy->guests, false, GUESTS_MAX);
    if (proxy_policy_decrypts(spec->policy)) {
        TRY(authority_new(&proxy->service.authority));
        TRY(authority_certificate(proxy->service.authority, bundle));
    }
    if (proxy_policy_needs_bundle(spec->policy))
        trust_collect(&spec->policy->env, bundle);
    return 0;
}

static void serve_forward(struct proxy *proxy, int fd, const struct forward *forward)
{
    AUTO(fd)
    int other = forward_connect(forward, proxy->late_stop,
                                clock_steady() + proxy->service.spec.policy->timeout);
    AUTO(mem) char *target = forward_target(forward);
    AUTO(mem) char *reason = text_safe(other < 0 ? error_text(other) : "");
    service_report(&proxy->service, &(struct proxy_event){ other < 0 ? PROXY_FAILED : PROXY_PASSED,
                                                           0, "FORWARD", target, "", "", reason });
    AUTO(stream) struct stream client = { fd, proxy->late_stop }, server = { other, -1 };
    if (other >= 0)
        stream_relay(&client, &server, 0);
}

static void serve_guest(struct proxy *proxy, int fd)
{
    const struct service *service = &proxy->service;
    AUTO(stream) struct stream guest = { fd, service->dialer.stop };
    int64_t deadline = clock_steady() + service->spec.policy->timeout;
    struct ucred caller;
    if (getsockopt(fd, SOL_SOCKET, SO_PEERCRED, &caller, &(socklen_t){ sizeof caller }) < 0)
        return;
    TEMP_FAILURE_RETRY(sem_wait(&proxy->guests));
    int r = 0;
    while (r == 0 && guest.in.len <= OUTSIDE_MESSAGE_MAX)
        r = stream_receive(&guest, deadline);
    if (r == 0 || r == -EPIPE) {
        service->spec.answer(service->spec.guest_service, caller.pid, &guest.in, &guest.out);
        stream_send(&guest, deadline);
    }
    sem_post(&proxy->guests);
}

static void *serve_connection(void *context)
{
    AUTO(mem) struct accepted *accepted = context;
    struct proxy *proxy = accepted->proxy;
    if (accepted->entrance->kind == ENTRANCE_FORWARD)
        serve_forward(proxy, accepted->fd, accepted->entrance->forward);
    else if (accepted->entrance->kind == ENTRANCE_GUEST)
        serve_guest(proxy, accepted->fd);
    else
        connection_serve(&proxy->service, accepted->fd, accepted->entrance);
    close(accepted->fd);
    sem_post(&proxy->room);
    return NULL;
}

static void admit(struct proxy *proxy, const struct entrance *entrance)
{
    int fd = socket_accept(entrance->fd);
    if (fd < 0)
        return;
    struct accepted *accepted =
        xmemdup(&(struct accepted){ proxy, entrance, fd }, sizeof *accepted);
    if (sem_trywait(&proxy->room) == 0) {
        if (thread_start(NULL, "proxy", serve_connection, accepted) == 0)
            return;
        sem_post(&proxy->room);
    }
    connection_turn_away(&proxy->service, fd);
    close(fd);
    free(accepted);
}

/* What has arrived before `stop` is still taken, so that it is in the journal. */
static int attend_entrances(struct proxy *proxy, int stop)
{
    const struct entrances *all = proxy->service.spec.entrances;
    AUTO(names) struct names names = { &proxy->service };
    AUTO(mem) struct pollfd *fds = xcalloc(all->count + 1, sizeof *fds);
    fds[all->count] = (struct pollfd){ stop, POLLIN, 0 };
    for (size_t left = CONNECTIONS_MAX; left; left -= fds[all->count].revents != 0) {
        for (size_t i = 0; i < all->count; i++)
            fds[i] = (struct pollfd){ all->items[i].is_waiting ? -1 : all->items[i].fd, POLLIN, 0 };
        int ready = TEMP_FAILURE_RETRY(poll(fds, all->count + 1, -1));
        if (ready < 0)
            return fail_cause(errno, "cannot wait for connections");
        if (ready == 1 && fds[all->count].revents)
            break;
        VEC_EACH (entrance, all) {
            if (!fds[entrance - all->items].revents)
                continue;
            if (entrance->kind == ENTRANCE_RESOLVER)
                names_answer(&names, entrance);
            else if (entrance->kind == ENTRANCE_WATCH)
                names_note_connection(&names, entrance);
            else
                admit(proxy, entrance);
        }
    }
    return 0;
}

int proxy_serve(struct proxy *proxy, int stop)
{
    struct rlimit limit;
    if (getrlimit(RLIMIT_NOFILE, &limit) == 0 && limit.rlim_cur < DESCRIPTORS_WANTED) {
        limit.rlim_cur = MIN(limit.rlim_max, DESCRIPTORS_WANTED);
        setrlimit(RLIMIT_NOFILE, &limit);
    }
    proxy->service.dialer.stop = stop;
    proxy->service.vault = vault_new(proxy->service.spec.policy, stop);
    proxy->late_stop = timerfd_create(CLOCK_MONOTONIC, TFD_CLOEXEC);
    if (proxy->late_stop < 0)
        return fail_cause(errno, "cannot make a timer");
    TRY(attend_entrances(proxy, stop));
    timerfd_settime(proxy->late_stop, 0, &(struct itimerspec){ .it_value = { LATE_STOP_SECONDS } },
                    NULL);
    for (size_t i = 0; i < CONNECTIONS_MAX; i++)
        TEMP_FAILURE_RETRY(sem_wait(&proxy->room));
    return 0;
}
