#include <poll.h>
#include <signal.h>
#include <sys/socket.h>
#include <sys/syscall.h>

#include "client/call.h"
#include "util/io.h"
#include "util/mounts.h"
#include "util/text.h"

enum {
    ATTEMPTS = 8, /* a daemon that is leaving closes the connection */
    RESENDS = 3,  /* few, since the request may be what kills the daemon */
    EXIT_WAIT_MS = 30000,
};

static int lost(struct client *client, int cause)
{
    if (cause != -ECONNRESET && cause != -EPIPE)
        return fail_cause(cause, "cannot talk to the daemon of %s", client->store);
    client->is_lost = true;
    return fail(ECONNRESET,
                "the daemon has ended; run the command again, and if this recurs see "
                "%s/" DAEMON_LOG,
                client->store);
}

static int await_reply(struct client *client, struct wire *reply)
{
    int r;
    struct wire in;
    while ((r = frame_receive(client->socket, &client->inbox, REPLY_MAX, &in)) >= 0) {
        uint64_t kind = wire_get(&in);
        if (kind == REPLY_DONE) {
            *reply = in;
            return 0;
        }
        if (kind == REPLY_ERROR) {
            int code = (int)(wire_get(&in) & 0xfff);
            return fail(code, "%s", wire_get_text(&in));
        }
        void (*show)(const char *) = kind == REPLY_PROGRESS ? client->progress : client->notice;
        if (show)
            show(wire_get_text(&in));
    }
    return lost(client, r);
}

static int exchange(struct client *client, struct buf *request, struct wire *reply, bool *sent)
{
    int r = frame_send(client->socket, request);
    *sent = r >= 0;
    return *sent ? await_reply(client, reply) : lost(client, r);
}

/* While the daemon is between two lives its keeper holds the socket, and the connection waits. */
static int dial(struct client *client)
{
    AUTO(fd) int dir = open(client->store, O_PATH | O_DIRECTORY | O_CLOEXEC);
    AUTO(fd) int socket = dir < 0 ? fail_bare(errno) : io_connect(dir, DAEMON_SOCKET);
    if (socket == -ENOENT || socket == -ECONNREFUSED)
        return fail(ECONNREFUSED, "no daemon is running for %s", client->store);
    if (socket < 0)
        return fail(socket, "cannot reach the daemon of %s: %s%s", client->store, strerror(-socket),
                    socket == -EACCES ? "; run wsfs as the user who owns that directory" : "");
    struct ucred peer;
    if (getsockopt(socket, SOL_SOCKET, SO_PEERCRED, &peer, &(socklen_t){ sizeof peer }) < 0)
        return lost(client, fail_bare(errno));
    if (peer.uid != geteuid())
        return fail(EACCES, "the daemon of %s belongs to user %u; run wsfs as that user",
                    client->store, peer.uid);
    fd_drop(&client->socket);
    client->socket = fd_take(&socket);
    client->daemon = peer.pid;
    client->inbox.bytes.len = client->inbox.used = 0;
    client->is_lost = false;
    return 0;
}

/* It starts no daemon: one that has been stopped stays so. */
static int rejoin(struct client *client)
{
    struct wire reply = { 0 };
    if (dial(client) < 0)
        return lost(client, -ECONNRESET);
    TRY(exchange(client, &client->greeting, &reply, &(bool){ false }));
    client->daemon = (pid_t)wire_get(&reply);
    return client->open_step.len ? exchange(client, &client->open_step, &reply, &(bool){ false })
                                 : 0;
}

static bool may_be_made_twice(enum request_kind kind)
{
    return kind != REQUEST_FORK && kind != REQUEST_FORK_TRIAL && kind != REQUEST_REMOVE &&
           kind != REQUEST_SNAPSHOT && kind != REQUEST_STOP;
}

static void remember(struct client *client, enum request_kind kind)
{
    struct buf *copy = kind == REQUEST_HELLO ? &client->greeting : &client->open_step;
    if (kind == REQUEST_HELLO || kind == REQUEST_BEGIN_STEP || kind == REQUEST_END_STEP)
        copy->len = 0;
    if (kind == REQUEST_HELLO || kind == REQUEST_BEGIN_STEP)
        buf_add(copy, client->request.data, client->request.len);
}

/* Sends the request, and waits for the reply. */
static int call(struct client *client, enum request_kind kind, struct wire *reply)
{
    if (client->request.len > REQUEST_MAX)
        return fail(EMSGSIZE, "a request to the daemon may hold at most %s",
                    text_size(PUT_MAX).text);
    bool sent;
    int r = exchange(client, &client->request, reply, &sent);
    for (int i = 0; i < RESENDS && client->is_lost && client->greeting.len && !client->views &&
                    (!sent || may_be_made_twice(kind));
         i++)
        if ((r = rejoin(client)) >= 0)
            r = exchange(client, &client->request, reply, &sent);
    if (r >= 0 || kind == REQUEST_END_STEP)
        remember(client, kind);
    return r;
}

int call_check(const struct wire *reply)
{
    return reply->bad ? fail(EPROTO, "the daemon's answer is malformed; run 'wsfs stop'") : 0;
}

static struct client *begin_about_client(struct client *client, enum request_kind kind)
{
    frame_begin(&client->request, kind);
    return client;
}

static struct client *begin_about_view(struct view *view, enum request_kind kind)
{
    wire_put(&begin_about_client(view->client, kind)->request, view->handle);
    return view->client;
}

static void receive_view(struct client *client, struct wire *reply, struct view **out)
{
    struct view view = { client, wire_get(reply) };
    view.moment = wire_get(reply);
    if (reply->bad)
        return;
    *out = xmemdup(&view, sizeof view);
    client->views++;
}

#define SEND(parameter, send, receive) send;
#define RECEIVE(parameter, send, receive) receive;
#define DEFINE_ASK(kind, ask, serve, about, ...) \
    SIGNATURE(ask, about, __VA_ARGS__) \
    { \
        struct client *sender = begin_about_##about(about, REQUEST_##kind); \
        struct buf *request = &sender->request; \
        struct wire reply = { 0 }; \
        EACH_FIELD(SEND, __VA_ARGS__) \
        if (REQUEST_##kind == REQUEST_RELEASE) \
            return frame_send(sender->socket, request); \
        TRY(call(sender, REQUEST_##kind, &reply)); \
        EACH_FIELD(RECEIVE, __VA_ARGS__) \
        return call_check(&reply); \
    }

REQUESTS(DEFINE_ASK)

char *client_mounts_directory(void)
{
    const char *given = getenv("WSFS_MOUNTS"), *state = getenv("XDG_STATE_HOME");
    const char *home = getenv("HOME");
    AUTO(mem)
    char *path = given && *given          ? xstrdup(given)
                 : state && *state == '/' ? path_join(state, "wsfs")
                 : home && *home == '/'   ? path_join(home, ".local/state/wsfs")
                                          : NULL;
    return path ? path_resolve(path) : NULL;
}

static int greet(struct client *client, const struct client_options *options)
{
    AUTO(mem) char *mounts = client_mounts_directory();
    uint64_t pid;
    TRY(ask_hello(client, PROTOCOL_VERSION, options->store, options->worktree, options->git_dir,
                  options->common_dir, mounts, options->env ? options->env : &(struct strings){ 0 },
                  &pid));
    client->daemon = (pid_t)pid;
    return 0;
}

/* A daemon whose program lay in a workspace would wait for itself. */
static int offer_own_program(struct client *client, const char *if_older_than)
{
    AUTO(mem) char *program = realpath("/proc/self/exe", NULL);
    AUTO(mount_table) struct mount_table table = { 0 };
    if (!program)
        return fail_cause(errno, "cannot find this program's file");
    TRY(mount_table_read(&table));
    const struct mount_entry *place = mount_table_find(&table, program);
    if (place && place->worktree)
        return fail(EPERM, "%s lies in a workspace, so it cannot replace the daemon", program);
    return ask_restart(client, program, if_older_than);
}

static int not_replaced(const struct client *client)
{
    return fail(EIO, "the new daemon did not start, so the old version goes on; see %s/" DAEMON_LOG,
                client->store);
}

int client_connect(const struct client_options *options, struct client **out)
{
    AUTO(client) struct client *client = xmalloc(sizeof *client);
    *client = (struct client){ -1, 0, xstrdup(options->store), options->progress, options->notice };
    bool has_offered = false;
    for (int attempt = 1;; attempt++) {
        int r = dial(client);
        if (r >= 0 && !options->any_version)
            r = greet(client, options);
        if (r >= 0) {
            *out = TAKE(client);
            return 0;
        }
        if (attempt == ATTEMPTS)
            return r;
        if (r == -ERESTART) {
            r = has_offered ? not_replaced(client) : offer_own_program(client, PROTOCOL_VERSION);
            has_offered = r >= 0;
        } else if (r == -ECONNREFUSED && !options->no_start) {
            r = daemon_spawn(options->store);
        }
        if (r != -ECONNRESET)
            TRY(r);
    }
}

int client_join(const char *store, const char *worktree, struct client **out)
{
    return client_connect(&(struct client_options){ store, worktree, .no_start = true }, out);
}

void client_close(struct client *client)
{
    if (!client)
        return;
    fd_drop(&client->socket);
    free(client->store);
    buf_drop(&client->request);
    buf_drop(&client->greeting);
    buf_drop(&client->open_step);
    buf_drop(&client->inbox.bytes);
    free(client);
}

pid_t client_daemon_pid(const struct client *client)
{
    return client->daemon;
}

bool client_is_lost(const struct client *client)
{
    return client && client->is_lost;
}

int client_restart(struct client *client)
{
    TRY(offer_own_program(client, ""));
    TRY(rejoin(client));
    AUTO(mem) char *program = xformat("/proc/%d/exe", client->daemon);
    struct stat ours, theirs;
    bool is_other = stat("/proc/self/exe", &ours) == 0 && stat(program, &theirs) == 0 &&
                    (ours.st_dev != theirs.st_dev || ours.st_ino != theirs.st_ino);
    return is_other ? not_replaced(client) : 0;
}

int client_stop(struct client *client)
{
    AUTO(fd) int process = (int)syscall(SYS_pidfd_open, client->daemon, 0);
    int r = ask_stop(client);
    /* The daemon leaves the connection open until it exits. */
    struct pollfd end = { process >= 0 ? process : client->socket, POLLIN, 0 };
    if (TEMP_FAILURE_RETRY(poll(&end, 1, EXIT_WAIT_MS)) == 0)
        return fail(ETIMEDOUT, "the daemon, process %d, has not ended", client->daemon);
    return r;
}

DEFINE_LIST_DROP(faults, fault, free(fault->workspace), free(fault->path), free(fault->text))

int client_gc(struct client *client, struct gc_report *out)
{
    return ask_gc(client, &out->volumes, &out->steps, &out->bytes);
}

const char *client_store(const struct client *client)
{
    return client->store;
}
