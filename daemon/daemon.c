#include "daemon/daemon.h"

#include <malloc.h>
#include <poll.h>
#include <signal.h>
#include <stdio.h>
#include <sys/eventfd.h>
#include <sys/file.h>
#include <sys/resource.h>
#include <sys/signalfd.h>
#include <sys/socket.h>

#include "client/protocol.h"
#include "daemon/collect.h"
#include "daemon/mounting.h"
#include "daemon/server.h"
#include "daemon/trials.h"
#include "util/io.h"
#include "util/text.h"

#define ELECTION_PATIENCE (120 * SECOND)
#define IDLE_LIFE (600 * SECOND)
#define LOCK_FILE "lock"

enum {
    TICK_MS = 1000,
    LOG_BYTES_MAX = 256 << 10,
};

struct daemon {
    const char *path;
    int dir, lock, listener, signals, alarm;
    int64_t idle_life;
    struct registry *registry;
    struct server *server;
};

static void daemon_drop(struct daemon *daemon)
{
    fd_drop(&daemon->dir);
    fd_drop(&daemon->listener);
    fd_drop(&daemon->signals);
    fd_drop(&daemon->alarm);
    fd_drop(&daemon->lock);
}

static int detach(struct daemon *daemon)
{
    pid_t child = fork();
    if (child > 0)
        _exit(0);
    sigset_t ending;
    sigemptyset(&ending);
    sigaddset(&ending, SIGTERM);
    sigaddset(&ending, SIGINT);
    sigaddset(&ending, SIGHUP);
    if (child < 0 || chdir("/") < 0 || signal(SIGXFSZ, SIG_IGN) == SIG_ERR ||
        sigprocmask(SIG_BLOCK, &ending, NULL) < 0 ||
        (daemon->signals = signalfd(-1, &ending, SFD_CLOEXEC)) < 0 ||
        (daemon->alarm = eventfd(0, EFD_CLOEXEC)) < 0)
        return fail_cause(errno, "cannot start the daemon");
    umask(077);
    /* These were meant for one command. Each brings its own environment. */
    unsetenv("GIT_DIR");
    unsetenv("GIT_WORK_TREE");
    /* Each mount takes two descriptors, and each segment one. */
    struct rlimit files;
    if (getrlimit(RLIMIT_NOFILE, &files) == 0)
        setrlimit(RLIMIT_NOFILE, &(struct rlimit){ files.rlim_max, files.rlim_max });
    /* With an arena for each thread, memory would grow with the number of mounts. */
    mallopt(M_ARENA_MAX, 2);
    return 0;
}

/* 1 with the lock, or 0 if another daemon listens. One that has the lock and does not is starting
 * or leaving. */
static int elect(struct daemon *daemon)
{
    daemon->dir = open(daemon->path, O_RDONLY | O_DIRECTORY | O_CLOEXEC);
    if (daemon->dir >= 0)
        daemon->lock = openat(daemon->dir, LOCK_FILE, O_RDWR | O_CREAT | O_CLOEXEC, 0600);
    if (daemon->lock < 0)
        return fail_cause(errno, "cannot open the store %s", daemon->path);
    for (int64_t until = clock_steady() + ELECTION_PATIENCE; clock_steady() < until; usleep(5000)) {
        if (flock(daemon->lock, LOCK_EX | LOCK_NB) == 0)
            return 1;
        if (errno != EWOULDBLOCK)
            return fail_cause(errno, "cannot lock the store %s", daemon->path);
        AUTO(fd) int other = io_connect(daemon->dir, DAEMON_SOCKET);
        if (other >= 0)
            return 0;
    }
    return fail(EBUSY, "another process holds %s/" LOCK_FILE " and does not answer", daemon->path);
}

/* Keeps the log and one before it. On a disk with no room for one, there is none. */
static void open_log(const struct daemon *daemon)
{
    struct stat st;
    if (fstatat(daemon->dir, DAEMON_LOG, &st, 0) == 0 && st.st_size > LOG_BYTES_MAX)
        renameat(daemon->dir, DAEMON_LOG, daemon->dir, DAEMON_LOG ".old");
    AUTO(fd)
    int log = openat(daemon->dir, DAEMON_LOG, O_WRONLY | O_CREAT | O_APPEND | O_CLOEXEC, 0600);
    dup2(log >= 0 ? log : STDOUT_FILENO, STDERR_FILENO);
}

static void log_event(const char *what)
{
    char stamp[32] = "";
    struct tm now;
    if (gmtime_r(&(time_t){ time(NULL) }, &now))
        strftime(stamp, sizeof stamp, "%FT%TZ", &now);
    fprintf(stderr, "%s daemon %d (" WSFS_VERSION ") %s\n", stamp, getpid(), what);
}

static int start(struct daemon *daemon)
{
    if (unlinkat(daemon->dir, DAEMON_SOCKET, 0) < 0 && errno != ENOENT)
        return fail_cause(errno, "cannot remove %s/" DAEMON_SOCKET, daemon->path);
    TRY(registry_open(daemon->path, &daemon->registry));
    mounts_clear_dead(daemon->registry);
    trials_remove(daemon->registry, NULL);
    daemon->listener = io_listen(daemon->dir, DAEMON_SOCKET);
    if (daemon->listener < 0) {
        registry_close(daemon->registry);
        return fail_cause(daemon->listener, "cannot listen at %s/" DAEMON_SOCKET, daemon->path);
    }
    daemon->server = server_new(daemon->registry, daemon->alarm);
    open_log(daemon);
    log_event("started");
    return 0;
}

static bool is_in_use(struct daemon *daemon)
{
    AUTO(ws_list) struct ws_list all = registry_list(daemon->registry);
    VEC_EACH (ws, &all)
        if (ws_is_mounted(*ws))
            return true;
    return scanner_busy(daemon->registry->scanner);
}

static bool store_is_deleted(const struct daemon *daemon)
{
    struct stat st;
    return fstat(daemon->lock, &st) == 0 && !st.st_nlink;
}

/* Collects the store when that is due, bounds the log, and ends a daemon that nobody needs. */
static void *keep_house(void *context)
{
    struct daemon *daemon = context;
    struct store *store = daemon->registry->store;
    struct pollfd alarm = { daemon->alarm, POLLIN, 0 };
    uint64_t written = store_written(store);
    int64_t last_write = clock_steady(), last_use = last_write;
    bool trimmed = false;
    while (poll(&alarm, 1, TICK_MS) <= 0 && !store_is_deleted(daemon)) {
        int64_t now = clock_steady();
        if (store_written(store) != written) {
            last_write = now;
            trimmed = false;
        } else if (!trimmed) {
            malloc_trim(0);
            trimmed = true;
        }
        if (collect_is_due(daemon->registry, now - last_write))
            collect_unasked(daemon->registry);
        written = store_written(store);
        if (lseek(STDERR_FILENO, 0, SEEK_END) > LOG_BYTES_MAX)
            open_log(daemon);
        last_use = is_in_use(daemon) ? now : MAX(last_use, server_last_use(daemon->server));
        if (now - last_use >= daemon->idle_life)
            break;
    }
    eventfd_write(daemon->alarm, 1);
    return NULL;
}

static void listen_until_end(struct daemon *daemon)
{
    struct pollfd fds[] = { { daemon->listener, POLLIN, 0 },
                            { daemon->signals, POLLIN, 0 },
                            { daemon->alarm, POLLIN, 0 } };
    while (poll(fds, COUNT(fds), -1) < 0 || !(fds[1].revents | fds[2].revents)) {
        int socket = fds[0].revents ? accept4(daemon->listener, NULL, NULL, SOCK_CLOEXEC) : -1;
        if (socket >= 0)
            server_add(daemon->server, socket);
        else
            usleep(10000); /* out of descriptors or memory, until a command ends */
    }
    eventfd_write(daemon->alarm, 1);
}

static void unmount_all(struct registry *registry)
{
    LOCKED(&registry->change_lock);
    AUTO(ws_list) struct ws_list all = registry_list(registry);
    VEC_EACH (ws, &all) {
        int r = ws_unmount(*ws, true);
        if (r < 0)
            fprintf(stderr, "%s\n", error_text(r));
    }
}

static int serve(struct daemon *daemon)
{
    pthread_t housekeeper;
    int started = thread_start(&housekeeper, "upkeep", keep_house, daemon);
    if (started < 0)
        fprintf(stderr, "cannot start a thread: %s\n", strerror(-started));
    else
        listen_until_end(daemon);
    unlinkat(daemon->dir, DAEMON_SOCKET, 0);
    close(fd_take(&daemon->listener));
    /* The rest takes time, and a SIGKILL may follow a SIGTERM. Closing tells of a failure. */
    store_sync(daemon->registry->store);
    server_drain(daemon->server);
    int r = server_flush_mounts(daemon->server);
    if (r < 0)
        fprintf(stderr, "cannot save what was written through mmap: %s\n", error_text(r));
    unmount_all(daemon->registry);
    if (started >= 0)
        pthread_join(housekeeper, NULL);
    r = registry_close(daemon->registry);
    log_event(r < 0 ? error_text(r) : "stopped");
    thread_await_unowned(SECOND);
    server_finish(daemon->server, r);
    return r;
}

static int read_idle_life(int64_t *out)
{
    const char *given = getenv("WSFS_IDLE");
    uint64_t seconds = IDLE_LIFE / SECOND;
    if (given && *given && text_parse_duration(given, &seconds) < 0)
        return fail(EINVAL, "WSFS_IDLE must be a duration, such as 30s or 2h");
    *out = (int64_t)MIN(MAX(seconds, 1), INT32_MAX) * SECOND;
    return 0;
}

int daemon_main(const char *store)
{
    AUTO(daemon) struct daemon daemon = { store, -1, -1, -1, -1, -1 };
    TRY(read_idle_life(&daemon.idle_life));
    TRY(detach(&daemon));
    int elected = elect(&daemon);
    if (elected <= 0)
        return elected;
    TRY(start(&daemon));
    return serve(&daemon);
}
