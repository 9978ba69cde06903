#include "sandbox/remote/sockets.h"

#include <sys/socket.h>

#include "sandbox/guest/outside.h"
#include "sandbox/guest/paths.h"
#include "sandbox/launch/runs.h"
#include "util/error.h"
#include "util/frame.h"
#include "util/io.h"
#include "util/thread.h"

enum {
    REQUEST_SECONDS = 60,
    GUESTS_WAITING_MAX = 64, /* each may hold a request in memory */
};

/* The last is for published ports. The caller owns it. */
static char *socket_name(const struct far_sockets *sockets, size_t door)
{
    return door < sockets->doors.count ? xformat("%d-%zu", sockets->run, door)
                                       : xformat(FAR_PORTS_SOCKET, sockets->run);
}

static int listen_for(const struct far_sockets *sockets, size_t door)
{
    AUTO(mem) char *name = socket_name(sockets, door);
    unlinkat(sockets->dir, name, 0);
    int fd = io_listen(sockets->dir, name);
    return fd < 0 ? fail_cause(fd, "cannot make a socket in the store") : fd;
}

/* Names and addresses need a network of the run's own, in which wsfs is privileged. */
static bool can_be_far(const struct entrance *entrance)
{
    return entrance->kind == ENTRANCE_PROXY || entrance->kind == ENTRANCE_BASE_URL ||
           entrance->kind == ENTRANCE_GUEST || (entrance->forward && !entrance->is_optional);
}

int far_sockets_open(const char *store, uint64_t id, struct entrances *entrances,
                     struct far_sockets *out)
{
    AUTO(mem) char *folder = runs_private_path(store, id, "sockets");
    int r = io_make_dirs(AT_FDCWD, folder, 0700);
    if (r < 0 || (out->dir = open(folder, O_PATH | O_CLOEXEC)) < 0)
        return fail_cause(r < 0 ? r : errno, "cannot make %s", folder);
    out->run = getpid();
    out->entrances = entrances;
    VEC_EACH (entrance, entrances) {
        if (!can_be_far(entrance))
            continue;
        VEC_PUSH(&out->doors, entrance - entrances->items);
        int *fd = entrance->kind == ENTRANCE_GUEST ? &out->guest : &entrance->fd;
        TRY(*fd = listen_for(out, out->doors.count - 1));
        if (entrance->fd >= 0)
            fcntl(entrance->fd, F_SETFL, O_NONBLOCK);
    }
    return out->ports = listen_for(out, out->doors.count);
}

void far_sockets_drop(struct far_sockets *sockets)
{
    for (size_t door = 0; sockets->dir >= 0 && door <= sockets->doors.count; door++) {
        AUTO(mem) char *name = socket_name(sockets, door);
        unlinkat(sockets->dir, name, 0);
    }
    numbers_drop(&sockets->doors);
    fd_drop(&sockets->dir);
    fd_drop(&sockets->guest);
    fd_drop(&sockets->ports);
}

void far_sockets_describe(const struct far_sockets *sockets, struct far_setup *setup)
{
    VEC_EACH (index, &sockets->doors) {
        const struct entrance *entrance = &sockets->entrances->items[*index];
        const struct forward *forward = entrance->forward;
        VEC_PUSH(&setup->doors,
                 forward ? (struct far_door){ forward->port, forward->socket }
                         : (struct far_door){ 0, entrance->kind == ENTRANCE_GUEST ? SANDBOX_SOCKET
                                                                                  : NULL });
    }
}

int far_sockets_dial(void *context, uint32_t door)
{
    struct far_sockets *sockets = context;
    if (door >= sockets->doors.count)
        return fail_bare(ENOENT);
    bool is_guest = sockets->entrances->items[sockets->doors.items[door]].kind == ENTRANCE_GUEST;
    if (is_guest && sockets->waiting_guests >= GUESTS_WAITING_MAX)
        return fail_bare(EBUSY);
    AUTO(mem) char *name = socket_name(sockets, door);
    int fd = io_connect_at_once(sockets->dir, name);
    sockets->waiting_guests += is_guest && fd >= 0;
    return fd;
}

static int admit(int listener)
{
    const struct timeval limit = { REQUEST_SECONDS };
    int fd = accept4(listener, NULL, NULL, SOCK_CLOEXEC);
    if (fd < 0)
        usleep(10000);
    setsockopt(fd, SOL_SOCKET, SO_RCVTIMEO, &limit, sizeof limit);
    setsockopt(fd, SOL_SOCKET, SO_SNDTIMEO, &limit, sizeof limit);
    return fd;
}

/* One at a time: a mark waits for the files anyway. */
static void *answer_guests(void *context)
{
    struct far_sockets *sockets = context;
    for (;;) {
        AUTO(fd) int fd = admit(sockets->guest);
        sockets->waiting_guests -= fd >= 0;
        AUTO(buf) struct buf request = { 0 }, reply = { 0 };
        if (fd < 0 || io_read_all(fd, OUTSIDE_MESSAGE_MAX, &request) < 0)
            continue;
        guest_request_answer(sockets->service, getpid(), &request, &reply);
        socket_send(fd, reply.data, reply.len, NULL, 0);
    }
    return NULL;
}

static void *lead_to_ports(void *context)
{
    const struct far_sockets *sockets = context;
    for (;;) {
        AUTO(fd) int fd = admit(sockets->ports);
        uint16_t port;
        if (fd >= 0 && io_read(fd, &port, sizeof port) == sizeof port)
            mux_open(sockets->mux, fd_take(&fd), port);
    }
    return NULL;
}

int far_sockets_serve(struct far_sockets *sockets, struct mux *mux,
                      const struct guest_service *service)
{
    sockets->mux = mux;
    sockets->service = service;
    TRY(thread_start(NULL, "guests", answer_guests, sockets));
    return thread_start(NULL, "ports", lead_to_ports, sockets);
}
