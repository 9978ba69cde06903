#include "sandbox/far/server.h"

#include <limits.h>
#include <poll.h>
#include <sys/eventfd.h>
#include <sys/prctl.h>
#include <sys/socket.h>

#include "sandbox/far/command.h"
#include "sandbox/far/doors.h"
#include "sandbox/far/folder.h"
#include "sandbox/far/mirror.h"
#include "sandbox/guest/channel.h"
#include "sandbox/guest/paths.h"
#include "util/error.h"
#include "util/io.h"
#include "util/text.h"
#include "util/thread.h"

/* For its last words to reach home, which then hangs up. */
#define LINGER (5 * SECOND)

enum {
    TICK_MS = 500,
};

struct server {
    const char *own, *top;
    bool is_confined;
    struct mux *mux;
    int control;
    struct mirror mirror;
    struct far_command command;

    /* The keeper's. */
    char *run_id;
    int link; /* to the process that gave the connection, which lives as long */
    _Atomic int64_t patience;
};

/* A new run of the workspace takes the place of one whose home has gone. */
static int admit_link(struct server *server)
{
    AUTO(fd) int link = accept4(SERVER_LISTENER_FD, NULL, NULL, SOCK_CLOEXEC);
    AUTO(message) struct message request = { 0 };
    struct far_greeting greeting;
    TRY(link < 0 ? fail_bare(errno) : channel_receive(link, &request));
    TRY(request.fd_count == 2 ? far_greeting_decode(&request.body, &greeting) : fail_bare(EPROTO));
    if (server->run_id && !text_equal(server->run_id, greeting.run_id)) {
        if (!greeting.resumes)
            mux_end(server->mux, "another run has begun");
        return 0;
    }
    server->run_id = server->run_id ?: xstrdup(greeting.run_id);
    server->patience = (int64_t)greeting.patience * SECOND;
    static const char ready[] = LINK_WORD "ready\n";
    TRY(channel_tell(link, MESSAGE_RESULT, 0));
    TRY(io_write(request.fds[1], ready, strlen(ready)));
    mux_connect(server->mux, fd_take(&request.fds[0]), fd_take(&request.fds[1]));
    fd_drop(&server->link);
    server->link = fd_take(&link);
    return 0;
}

static void *keep_connected(void *context)
{
    struct server *server = context;
    for (int64_t connected = clock_steady(); !mux_ending(server->mux);) {
        struct pollfd fds[] = { { SERVER_LISTENER_FD, POLLIN, 0 },
                                { mux_news(server->mux), POLLIN, 0 } };
        poll(fds, COUNT(fds), TICK_MS);
        eventfd_read(fds[1].fd, &(eventfd_t){ 0 });
        if (fds[0].revents)
            admit_link(server);
        if (mux_is_connected(server->mux))
            connected = clock_steady();
        else if (clock_steady() - connected > server->patience)
            mux_end(server->mux, "home has not come back");
        else if (server->link >= 0)
            close(fd_take(&server->link));
    }
    return NULL;
}

static void *serve_files(void *context)
{
    struct server *server = context;
    mirror_serve(&server->mirror);
    ledger_save(&server->mirror.ledger);
    shutdown(server->mirror.stream.fd, SHUT_RDWR);
    return NULL;
}

static int open_inner(const struct server *server, const char *name)
{
    AUTO(mem) char *path = *name == '/' ? xstrdup(name) : path_join(server->own, name);
    int fd = open(path, O_RDONLY | O_DIRECTORY | O_CLOEXEC);
    return fd < 0 ? fail_cause(errno, "cannot open %s", path) : fd;
}

static int open_mirror(struct server *server)
{
    struct mirror *mirror = &server->mirror;
    int state = open_inner(server, FOLDER_STATE);
    TRY(state < 0 ? state : ledger_open(state, &mirror->ledger));
    TRY(mirror->trees[TREE_WORKSPACE].root = open_inner(server, server->top));
    far_tree_allow_watch(&mirror->trees[TREE_WORKSPACE], server->top);
    TRY(mirror->trees[TREE_HOME].root = open_inner(server, FOLDER_HOME));
    return mirror->stream.fd = mux_attach_socket(server->mux, LANE_FILES);
}

static int write_file(const char *path, const struct far_file *file)
{
    AUTO(mem) char *parent = path_parent(path);
    int r = io_make_dirs(AT_FDCWD, parent, 0755);
    unlink(path);
    AUTO(fd) int fd = r < 0 ? r : open(path, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0444);
    r = r < 0 ? r : fd < 0 ? fail_bare(errno) : io_write(fd, file->data, file->len);
    return r < 0 ? fail_cause(r, "cannot write %s", path) : 0;
}

/* The system's profile sets PATH anew, and Codex runs each command in a login shell. */
static void keep_path_at_login(const struct server *server, const struct far_setup *setup)
{
    static const char text[] = "case $PATH in \"$" FAR_PATH_VARIABLE
                               "\"*) ;; *) PATH=$" FAR_PATH_VARIABLE ":$PATH ;; esac\n";
    AUTO(fd)
    int fd = strings_has(&setup->home_roots, ".profile")
                 ? -1
                 : io_open(server->mirror.trees[TREE_HOME].root, ".profile",
                           O_WRONLY | O_CREAT | O_EXCL, 0644);
    if (fd >= 0)
        io_write(fd, text, strlen(text));
}

/* Only bubblewrap's root is the run's own, so only there can anything else stand where it does at
 * home. What the far system has at such a path stays. */
static int furnish(const struct server *server, const struct far_setup *setup)
{
    VEC_EACH (file, &setup->files) {
        const char *inner = path_under(file->path, SANDBOX_OWN);
        AUTO(mem) char *path = inner ? path_join(server->own, inner) : NULL;
        if (path)
            TRY(write_file(path, file));
        else if (server->is_confined)
            write_file(file->path, file);
    }
    for (size_t i = 0; server->is_confined && i < setup->home_roots.count; i++) {
        AUTO(mem) char *link = path_join(setup->home, setup->home_roots.items[i]);
        AUTO(mem) char *target = path_join(SANDBOX_HOME, setup->home_roots.items[i]);
        AUTO(mem) char *parent = path_parent(link);
        if (!path_within(link, server->top) && io_make_dirs(AT_FDCWD, parent, 0755) == 0)
            (void)!symlink(target, link);
    }
    return 0;
}

static int prepare(struct server *server)
{
    AUTO(message) struct message request = { 0 }, reply = { .type = MESSAGE_PREPARED };
    AUTO(far_setup) struct far_setup setup = { 0 };
    AUTO(far_report) struct far_report report = { server->top, server->own, server->is_confined };
    TRY(channel_expect(server->control, MESSAGE_PREPARE, &request));
    TRY(far_setup_decode(&request.body, &setup));
    setup.checks_callers &= !server->is_confined;
    TRY(furnish(server, &setup));
    keep_path_at_login(server, &setup);
    TRY(doors_open(server->mux, &setup, server->own, &report.ports));
    TRY(far_command_prepare(&server->command, server->own, &setup));
    /* Files are made with the modes that they have at home. */
    umask(0);
    env_copy(&report.env, NULL);
    far_report_encode(&report, &reply.body);
    return channel_send(server->control, &reply);
}

/* Returns 1 once home has all the work. */
static int obey(struct server *server)
{
    AUTO(message) struct message order = { 0 };
    TRY(channel_receive(server->control, &order));
    if (order.type == MESSAGE_RESULT)
        return 1;
    if (order.type == MESSAGE_RUN)
        TRY(ledger_note_strays(&server->mirror.ledger, true));
    return far_command_obey(&server->command, server->mux, &order);
}

static int attend(struct server *server)
{
    TRY(prepare(server));
    int r = 0;
    while (r == 0) {
        struct pollfd fds[] = { { server->control, POLLIN, 0 },
                                { server->command.channel, POLLIN, 0 } };
        if (poll(fds, COUNT(fds), -1) < 0 && errno != EINTR)
            return fail_bare(errno);
        if (fds[1].revents)
            TRY(far_command_report(&server->command, server->control));
        r = fds[0].revents ? obey(server) : 0;
    }
    return r;
}

static int serve(struct server *server)
{
    pthread_t files;
    TRY(open_mirror(server));
    TRY(thread_start(&files, "files", serve_files, server));
    int r = attend(server);
    KEEP_ERROR;
    far_command_end(&server->command);
    shutdown(server->mirror.stream.fd, SHUT_RDWR);
    pthread_join(files, NULL);
    if (r > 0)
        ledger_note_strays(&server->mirror.ledger, false);
    return r;
}

int far_serve(const char *own, const char *top, bool is_confined)
{
    static struct server server = { .command = FAR_COMMAND_EMPTY, .link = -1, .patience = LINGER };
    server.own = own;
    server.top = top;
    server.is_confined = is_confined;
    if (prctl(PR_SET_DUMPABLE, 0) < 0 ||
        close_range(SERVER_LISTENER_FD, UINT_MAX, CLOSE_RANGE_CLOEXEC) < 0)
        return fail_cause(errno, "cannot set up the server");
    TRY(mux_start(false, doors_dial, NULL, &server.mux));
    TRY(server.control = mux_attach_socket(server.mux, LANE_CONTROL));
    pthread_t keeper;
    TRY(thread_start(&keeper, "keeper", keep_connected, &server));
    int r = serve(&server);
    if (r < 0)
        channel_fail(server.control, r);
    close(server.control);
    server.patience = 0;
    int64_t limit = clock_wall() + LINGER;
    pthread_timedjoin_np(keeper, NULL, &(struct timespec){ limit / SECOND, limit % SECOND });
    return 0;
}
