#include "daemon/daemon.h"

#include <malloc.h>
#include <poll.h>
#include <signal.h>
#include <stdio.h>
#include <sys/eventfd.h>
#include <sys/file.h>
#include <sys/signalfd.h>
#include <sys/socket.h>

#include "client/protocol.h"
#include "daemon/collect.h"
#include "daemon/limits.h"
#include "daemon/log.h"
#include "daemon/mounting.h"
#include "daemon/server.h"
#include "daemon/succession.h"
#include "daemon/trials.h"
#include "util/io.h"
#include "util/mounts.h"
#include "util/tape.h"
#include "util/text.h"

#define ELECTION_PATIENCE (120 * SECOND)
#define IDLE_LIFE (600 * SECOND)
#define LOCK_FILE "lock"
#define KEEPER_PAUSE (100 * MILLISECOND) /* at least, between the starts of two keepers */

enum {
    TICK_MS = 1000
};

struct daemon {
    const char *path;
    int dir, signals, alarm, pause;
    int lock, listener; /* the custody's */
    int64_t idle_life, keeper_started;
    struct buf limits;
    struct custody *custody;
    struct tape *tape;
    struct slots *slots;
    struct registry *registry;
    struct server *server;
};

static void daemon_drop(struct daemon *daemon)
{
    fd_drop(&daemon->dir);
    fd_drop(&daemon->signals);
    fd_drop(&daemon->alarm);
    fd_drop(&daemon->pause);
    buf_drop(&daemon->limits);
    slots_close(daemon->slots);
    tape_close(daemon->tape);
    custody_free(daemon->custody);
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

static int prepare(struct daemon *daemon)
{
    sigset_t ending;
    sigemptyset(&ending);
    sigaddset(&ending, SIGTERM);
    sigaddset(&ending, SIGINT);
    sigaddset(&ending, SIGHUP);
    if (chdir("/") < 0 || signal(SIGXFSZ, SIG_IGN) == SIG_ERR ||
        sigprocmask(SIG_BLOCK, &ending, NULL) < 0 ||
        (daemon->signals = signalfd(-1, &ending, SFD_CLOEXEC)) < 0 ||
        (daemon->alarm = eventfd(0, EFD_CLOEXEC)) < 0 ||
        (daemon->pause = eventfd(0, EFD_CLOEXEC | EFD_NONBLOCK)) < 0)
        return fail_cause(errno, "cannot start the daemon");
    /* These were meant for one command. Each brings its own environment. */
    unsetenv("GIT_DIR");
    unsetenv("GIT_WORK_TREE");
    /* A successor that looked for its libraries in a workspace would wait for itself. */
    for (const char *const *name = ARGV("LD_LIBRARY_PATH", "LD_PRELOAD", "LD_AUDIT", "GCONV_PATH");
         *name; name++)
        TRY(getenv(*name) ? mount_guard_variable(*name) : 0);
    /* With an arena for each thread, memory would grow with the number of mounts. */
    mallopt(M_ARENA_MAX, 2);
    daemon->dir = open(daemon->path, O_RDONLY | O_DIRECTORY | O_CLOEXEC);
    return daemon->dir < 0 ? fail_cause(errno, "cannot open the store %s", daemon->path) : 0;
}

/* 1 with the lock, or 0 if another daemon listens. One that has the lock and does not is starting
 * or leaving. */
static int elect(struct daemon *daemon)
{
    daemon->lock = openat(daemon->dir, LOCK_FILE, O_RDWR | O_CREAT | O_CLOEXEC, 0600);
    if (daemon->lock < 0)
        return fail_cause(errno, "cannot open the store %s", daemon->path);
    custody_hold(daemon->custody, HELD_LOCK, 0, daemon->lock);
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

static void note_answer(void *context)
{
    custody_note_answer(context);
}

/* An earlier daemon's, or a new one. */
static int hold_memory(struct daemon *daemon, enum holding_kind kind)
{
    int fd = custody_find(daemon->custody, kind, 0);
    fd = fd >= 0 ? fd : custody_hold(daemon->custody, kind, 0, io_memory_file(NULL));
    return fd < 0 ? fail_cause(fd, "cannot make shared memory") : fd;
}

/* Once the store is open, this program is the one that the keeper starts. */
static int open_store(struct daemon *daemon)
{
    int tape = hold_memory(daemon, HELD_TAPE), slots = hold_memory(daemon, HELD_SLOTS);
    TRY(MIN(tape, slots));
    AUTO(fd) int program = open("/proc/self/exe", O_PATH | O_CLOEXEC);
    if (program < 0)
        return fail_cause(errno, "cannot open /proc/self/exe");
    TRY(tape_open(tape, &daemon->tape));
    TRY(slots_open(
        &(struct slots_options){ slots, tape_end(daemon->tape), note_answer, daemon->custody },
        &daemon->slots));
    TRY(registry_open(daemon->path, daemon->tape, &daemon->registry));
    custody_hold(daemon->custody, HELD_PROGRAM, 0, fd_take(&program));
    daemon->registry->custody = daemon->custody;
    daemon->registry->slots = daemon->slots;
    daemon->registry->limits = buf_text(&daemon->limits);
    daemon->server = server_new(daemon->registry, daemon->alarm, daemon->pause);
    return 0;
}

static void start_keeper(struct daemon *daemon)
{
    int64_t early = daemon->keeper_started + KEEPER_PAUSE - clock_steady();
    if (early > 0)
        usleep(early / 1000);
    int r = custody_start_keeper(daemon->custody);
    if (r < 0)
        log_event("daemon", "has no keeper: %s", error_text(r));
    daemon->keeper_started = clock_steady();
}

static int start(struct daemon *daemon)
{
    limits_leave_cgroup();
    limits_shed(&daemon->limits);
    if (unlinkat(daemon->dir, DAEMON_SOCKET, 0) < 0 && errno != ENOENT)
        return fail_cause(errno, "cannot remove %s/" DAEMON_SOCKET, daemon->path);
    TRY(open_store(daemon));
    mounts_clear_dead(daemon->registry);
    trials_remove(daemon->registry, NULL);
    daemon->listener =
        custody_hold(daemon->custody, HELD_LISTENER, 0, io_listen(daemon->dir, DAEMON_SOCKET));
    if (daemon->listener < 0) {
        registry_close(daemon->registry);
        server_finish(daemon->server, 0);
        return fail_cause(daemon->listener, "cannot listen at %s/" DAEMON_SOCKET, daemon->path);
    }
    log_open(daemon->dir);
    log_event("daemon", "started");
    if (daemon->limits.len)
        log_event("daemon", "cannot shed these of its starter's: %s", daemon->limits.data);
    start_keeper(daemon);
    return 0;
}

static int take_over(struct daemon *daemon)
{
    struct stat held, there;
    daemon->lock = custody_find(daemon->custody, HELD_LOCK, 0);
    daemon->listener = custody_find(daemon->custody, HELD_LISTENER, 0);
    if (fstat(daemon->lock, &held) < 0 || fstatat(daemon->dir, LOCK_FILE, &there, 0) < 0 ||
        held.st_dev != there.st_dev || held.st_ino != there.st_ino)
        return fail(ESTALE, "the store is no longer at %s", daemon->path);
    log_open(daemon->dir);
    limits_shed(&daemon->limits);
    TRY(open_store(daemon));
    /* Listening again makes it the peer that commands see. With no socket, a stop was under way. */
    if (daemon->listener >= 0)
        listen(daemon->listener, SOMAXCONN);
    else
        eventfd_write(daemon->alarm, 1);
    size_t left = succession_take_mounts(daemon->registry);
    succession_take_sessions(daemon->registry, daemon->server);
    trials_remove(daemon->registry, NULL);
    log_event("daemon", "has taken over, with %zu request%s under way", left, plural(left));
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
        if (daemon->registry->has_orphans)
            trials_remove(daemon->registry, NULL);
        log_bound(daemon->dir);
        last_use = is_in_use(daemon) ? now : MAX(last_use, server_last_use(daemon->server));
        if (now - last_use >= daemon->idle_life)
            break;
    }
    eventfd_write(daemon->alarm, 1);
    return NULL;
}

static void accept_command(struct daemon *daemon)
{
    int socket = accept4(daemon->listener, NULL, NULL, SOCK_CLOEXEC);
    if (socket >= 0)
        server_add(daemon->server, socket);
    else
        usleep(10000); /* out of descriptors or memory, until a command ends */
}

static void listen_until_end(struct daemon *daemon)
{
    enum {
        SIGNAL,
        ALARM,
        KEEPER,
        PAUSE,
        COMMAND,
    };
    for (;;) {
        struct pollfd fds[] = { [SIGNAL] = { daemon->signals, POLLIN, 0 },
                                [ALARM] = { daemon->alarm, POLLIN, 0 },
                                [KEEPER] = { custody_lifeline(daemon->custody), POLLIN, 0 },
                                [PAUSE] = { daemon->pause, POLLIN, 0 },
                                [COMMAND] = { daemon->listener, POLLIN, 0 } };
        bool has_keeper = fds[KEEPER].fd >= 0;
        poll(fds, COUNT(fds), has_keeper ? -1 : TICK_MS);
        if (fds[SIGNAL].revents || fds[ALARM].revents)
            break;
        if (fds[KEEPER].revents)
            log_event("daemon", "finds that its keeper has died");
        if (fds[KEEPER].revents || !has_keeper)
            start_keeper(daemon);
        if (fds[PAUSE].revents)
            succession_hand_over(daemon->registry, daemon->server);
        else if (fds[COMMAND].revents)
            accept_command(daemon);
    }
    eventfd_write(daemon->alarm, 1);
}

static void unmount_all(struct registry *registry, bool for_good)
{
    LOCKED(&registry->change_lock);
    AUTO(ws_list) struct ws_list all = registry_list(registry);
    VEC_EACH (ws, &all) {
        int r = ws_unmount(*ws, true);
        if (r < 0)
            fprintf(stderr, "%s\n", error_text(r));
        if (for_good)
            ws_vacate(*ws, NULL);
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
    /* The rest takes time, and a SIGKILL may follow a SIGTERM. Closing tells of a failure. */
    store_sync(daemon->registry->store);
    custody_release(daemon->custody, HELD_LISTENER, 0);
    unlinkat(daemon->dir, DAEMON_SOCKET, 0);
    server_drain(daemon->server);
    int r = server_flush_mounts(daemon->server);
    if (r < 0)
        fprintf(stderr, "cannot save what was written through mmap: %s\n", error_text(r));
    unmount_all(daemon->registry, store_is_deleted(daemon));
    if (started >= 0)
        pthread_join(housekeeper, NULL);
    r = registry_close(daemon->registry);
    custody_end_keeper(daemon->custody);
    log_event("daemon", "%s", r < 0 ? error_text(r) : "stopped");
    thread_await_unowned(SECOND);
    server_finish(daemon->server, r);
    return r;
}

int daemon_main(const char *store)
{
    AUTO(daemon) struct daemon daemon = { store, -1, -1, -1, -1 };
    TRY(read_idle_life(&daemon.idle_life));
    pid_t child = fork();
    if (child > 0)
        _exit(0);
    TRY(child < 0 ? fail_cause(errno, "cannot start the daemon") : prepare(&daemon));
    daemon.custody = custody_new(store);
    int elected = elect(&daemon);
    if (elected <= 0)
        return elected;
    TRY(start(&daemon));
    return serve(&daemon);
}

int daemon_succeed(const char *store)
{
    AUTO(daemon) struct daemon daemon = { store, -1, -1, -1, -1 };
    TRY(custody_inherit(store, &daemon.custody));
    TRY(read_idle_life(&daemon.idle_life));
    TRY(prepare(&daemon));
    TRY(take_over(&daemon));
    return serve(&daemon);
}
