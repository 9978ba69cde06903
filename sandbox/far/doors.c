#include "sandbox/far/doors.h"

#include <netinet/in.h>
#include <netinet/tcp.h>
#include <poll.h>
#include <stdio.h>

#include "sandbox/guest/paths.h"
#include "util/error.h"
#include "util/io.h"
#include "util/text.h"
#include "util/thread.h"
#include <sys/stat.h>

struct doors {
    struct mux *mux;
    bool checks_callers;
    size_t count;
    struct pollfd listeners[];
};

static void send_at_once(int fd)
{
    setsockopt(fd, IPPROTO_TCP, TCP_NODELAY, &(int){ 1 }, sizeof(int));
}

static struct sockaddr_in loopback(uint16_t port)
{
    return (struct sockaddr_in){ AF_INET, htons(port), { htonl(INADDR_LOOPBACK) } };
}

static int connect_to(const void *address, socklen_t len)
{
    AUTO(fd)
    int fd = socket(((const struct sockaddr *)address)->sa_family, SOCK_STREAM | SOCK_CLOEXEC, 0);
    /* A server whose backlog is full must not hold the mux up. */
    if (fd < 0 ||
        setsockopt(fd, SOL_SOCKET, SO_SNDTIMEO, &(struct timeval){ 1 }, sizeof(struct timeval)) <
            0 ||
        connect(fd, address, len) < 0)
        return fail_bare(errno);
    send_at_once(fd);
    return fd_take(&fd);
}

int doors_dial(UNUSED void *context, uint32_t port)
{
    struct sockaddr_in v4 = loopback(port);
    struct sockaddr_in6 v6 = { AF_INET6, v4.sin_port, .sin6_addr = IN6ADDR_LOOPBACK_INIT };
    int fd = connect_to(&v4, sizeof v4);
    return fd < 0 ? connect_to(&v6, sizeof v6) : fd;
}

/* Whether a table of /proc/net has a socket of this account's between these ports. */
static bool is_in_table(const char *path, uint16_t from, uint16_t to)
{
    enum {
        LOCAL = 1,
        REMOTE,
        UID = 7,
        INODE = 9,
    };
    AUTO(buf) struct buf table = { 0 };
    AUTO(mem) char *local = xformat("0100007F:%04X", from), *remote = xformat("0100007F:%04X", to);
    io_read_file(AT_FDCWD, path, SIZE_MAX, &table);
    for (char *rest = table.data, *line; rest && (line = strsep(&rest, "\n"));) {
        char *words[INODE + 1], *next;
        size_t count = 0;
        while (count < COUNT(words) && (words[count] = strtok_r(count ? NULL : line, " ", &next)))
            count++;
        /* One that is closed has no inode, and counts as root's. */
        if (count == COUNT(words) && text_ends(words[LOCAL], local) &&
            text_ends(words[REMOTE], remote))
            return strtoul(words[UID], NULL, 10) == geteuid() && !text_equal(words[INODE], "0");
    }
    return false;
}

/* The proxy adds keys for whoever reaches it. */
static bool is_own_caller(int fd)
{
    struct sockaddr_in ours = { 0 }, theirs = { 0 };
    struct ucred caller = { .uid = -1 };
    getsockname(fd, (struct sockaddr *)&ours, &(socklen_t){ sizeof ours });
    getpeername(fd, (struct sockaddr *)&theirs, &(socklen_t){ sizeof theirs });
    if (ours.sin_family == AF_UNIX)
        return getsockopt(fd, SOL_SOCKET, SO_PEERCRED, &caller, &(socklen_t){ sizeof caller }) ==
                   0 &&
               caller.uid == geteuid();
    uint16_t from = ntohs(theirs.sin_port), to = ntohs(ours.sin_port);
    return theirs.sin_addr.s_addr == htonl(INADDR_LOOPBACK) &&
           (is_in_table("/proc/net/tcp", from, to) || is_in_table("/proc/net/tcp6", from, to));
}

static void *admit_all(void *context)
{
    struct doors *doors = context;
    while (poll(doors->listeners, doors->count, -1) >= 0 || errno == EINTR)
        for (size_t i = 0; i < doors->count; i++) {
            if (!doors->listeners[i].revents)
                continue;
            AUTO(fd) int fd = accept4(doors->listeners[i].fd, NULL, NULL, SOCK_CLOEXEC);
            if (fd < 0)
                usleep(10000);
            if (fd < 0 || (doors->checks_callers && !is_own_caller(fd)))
                continue;
            send_at_once(fd);
            mux_open(doors->mux, fd_take(&fd), i);
        }
    return NULL;
}

static int listen_at_path(const char *given, const char *own)
{
    const char *inner = path_under(given, SANDBOX_OWN);
    AUTO(mem)
    char *path = inner ? path_join(own, inner) : xstrdup(given), *parent = path_parent(path);
    int r = io_make_dirs(AT_FDCWD, parent, 0700);
    AUTO(fd) int dir = r < 0 ? r : open(parent, O_PATH | O_CLOEXEC);
    /* Outside the run's own folder, only a socket that an earlier run has left gives way. */
    struct stat st;
    bool is_socket = lstat(path, &st) == 0 && S_ISSOCK(st.st_mode);
    AUTO(fd) int other = is_socket ? io_connect_at_once(dir, path_name(path)) : -1;
    if (inner || other == -ECONNREFUSED)
        unlink(path);
    r = r < 0 ? r : io_listen(dir, path_name(path));
    return r < 0 ? fail_cause(r, "cannot listen at %s", path) : r;
}

static int listen_at_port(uint16_t port, uint64_t *bound)
{
    struct sockaddr_in address = loopback(port);
    AUTO(fd) int fd = socket(AF_INET, SOCK_STREAM | SOCK_CLOEXEC, 0);
    if (fd < 0 || setsockopt(fd, SOL_SOCKET, SO_REUSEADDR, &(int){ 1 }, sizeof(int)) < 0 ||
        bind(fd, (struct sockaddr *)&address, sizeof address) < 0 || listen(fd, SOMAXCONN) < 0 ||
        getsockname(fd, (struct sockaddr *)&address, &(socklen_t){ sizeof address }) < 0)
        return fail_cause(errno, "cannot listen at port %u", port);
    *bound = ntohs(address.sin_port);
    return fd_take(&fd);
}

int doors_open(struct mux *mux, const struct far_setup *setup, const char *own,
               struct numbers *ports)
{
    AUTO(mem)
    struct doors *doors = xcalloc(1, sizeof *doors + setup->doors.count * sizeof *doors->listeners);
    *doors = (struct doors){ mux, setup->checks_callers };
    VEC_EACH (door, &setup->doors) {
        uint64_t port = 0;
        int fd = *door->path ? listen_at_path(door->path, own) : listen_at_port(door->port, &port);
        TRY(fd);
        doors->listeners[doors->count++] = (struct pollfd){ fd, POLLIN, 0 };
        VEC_PUSH(ports, port);
    }
    return thread_start(NULL, "doors", admit_all, TAKE(doors));
}
