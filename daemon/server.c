#include "daemon/server.h"

#include <poll.h>
#include <stdio.h>
#include <sys/eventfd.h>
#include <sys/socket.h>

#include "util/process.h"

enum {
    ASK_AGAIN_MS = 600 /* for a successor, while the others are served */
};

struct server {
    struct registry *registry;
    int alarm, pause;

    pthread_mutex_t lock; /* over the rest */
    pthread_cond_t change;
    VEC(int) sockets;
    VEC(int) stoppers;
    struct sessions paused;
    uint64_t pauses; /* how many have ended */
    int64_t last_use;
    atomic_bool is_draining;
};

struct connection {
    struct server *server;
    struct session *session;
};

struct server *server_new(struct registry *registry, int alarm, int pause)
{
    struct server *server = xmalloc(sizeof *server);
    *server = (struct server){ registry,
                               alarm,
                               pause,
                               PTHREAD_MUTEX_INITIALIZER,
                               PTHREAD_COND_INITIALIZER,
                               .last_use = clock_steady() };
    return server;
}

static bool is_pausing(const struct server *server)
{
    return poll(&(struct pollfd){ server->pause, POLLIN, 0 }, 1, 0) > 0;
}

static void pause_session(struct server *server, struct session *session)
{
    LOCKED(&server->lock);
    if (session->successor)
        eventfd_write(server->pause, 1);
    if (server->is_draining || !is_pausing(server))
        return;
    VEC_PUSH(&server->paused, session);
    pthread_cond_broadcast(&server->change);
    for (uint64_t pause = server->pauses; pause == server->pauses;)
        pthread_cond_wait(&server->change, &server->lock);
}

/* A session pauses only while it has read nothing ahead, so that its socket has all that is to
 * come. */
static void await_request(struct server *server, struct session *session)
{
    struct pollfd fds[] = { { session->socket, POLLIN, 0 }, { server->pause, POLLIN, 0 } };
    while (!server->is_draining &&
           (session->successor || (poll(fds, COUNT(fds), -1) > 0 && fds[1].revents))) {
        pause_session(server, session);
        /* A command that has left asks for nothing. */
        if (session->successor && poll(fds, COUNT(fds), ASK_AGAIN_MS) > 0 && fds[0].revents)
            free(TAKE(session->successor));
    }
}

static void converse(struct server *server, struct session *session)
{
    AUTO(buf) struct buf reply = { 0 };
    struct inbox inbox = { 0 };
    struct wire request;
    while (!session->stops) {
        if (inbox.used == inbox.bytes.len || session->successor)
            await_request(server, session);
        if (frame_receive(session->socket, &inbox, REQUEST_MAX, &request) < 0 ||
            (session_serve(session, request, &reply) && frame_send(session->socket, &reply) < 0))
            break;
        custody_note_answer(server->registry->custody);
    }
    buf_drop(&inbox.bytes);
    session_drop(session);
}

static void part(struct server *server, const struct session *session)
{
    LOCKED(&server->lock);
    size_t at = 0;
    while (server->sockets.items[at] != session->socket)
        at++;
    server->sockets.items[at] = server->sockets.items[--server->sockets.count];
    /* One who found the store moved gets no answer, and only waits for the daemon to be gone. */
    if (session->stops && !session->superseded)
        VEC_PUSH(&server->stoppers, session->socket);
    if (session->stops)
        eventfd_write(server->alarm, 1);
    else
        close(session->socket);
    server->last_use = clock_steady();
    pthread_cond_broadcast(&server->change);
}

static void *serve(void *context)
{
    AUTO(mem) struct connection *connection = context;
    AUTO(mem) struct session *session = connection->session;
    converse(connection->server, session);
    part(connection->server, session);
    return NULL;
}

void server_add(struct server *server, int socket)
{
    struct ucred peer;
    if (getsockopt(socket, SOL_SOCKET, SO_PEERCRED, &peer, &(socklen_t){ sizeof peer }) < 0 ||
        peer.uid != geteuid()) {
        close(socket);
        return;
    }
    server_resume(server, session_new(server->registry, socket, peer.pid));
}

void server_resume(struct server *server, struct session *session)
{
    struct connection *connection = xmalloc(sizeof *connection);
    *connection = (struct connection){ server, session };
    pthread_mutex_lock(&server->lock);
    VEC_PUSH(&server->sockets, session->socket);
    pthread_mutex_unlock(&server->lock);
    int r = thread_start(NULL, "command", serve, connection);
    if (r < 0) {
        fprintf(stderr, "cannot start a thread for a command: %s\n", strerror(-r));
        session_drop(session);
        part(server, session);
        free(session);
        free(connection);
    }
}

bool server_pause(struct server *server, int64_t patience, struct sessions *out)
{
    int64_t deadline = clock_steady() + patience;
    LOCKED(&server->lock);
    while (server->paused.count < server->sockets.count &&
           thread_wait_until(&server->change, &server->lock, deadline))
        continue;
    VEC_EACH (session, &server->paused)
        VEC_PUSH(out, *session);
    return server->paused.count == server->sockets.count && !server->stoppers.count;
}

void server_go_on(struct server *server)
{
    LOCKED(&server->lock);
    eventfd_read(server->pause, &(eventfd_t){ 0 });
    server->paused.count = 0;
    server->pauses++;
    pthread_cond_broadcast(&server->change);
}

int64_t server_last_use(struct server *server)
{
    LOCKED(&server->lock);
    return server->sockets.count ? clock_steady() : server->last_use;
}

void server_drain(struct server *server)
{
    server->is_draining = true;
    server_go_on(server);
    LOCKED(&server->lock);
    VEC_EACH (socket, &server->sockets)
        shutdown(*socket, SHUT_RDWR);
    while (server->sockets.count)
        pthread_cond_wait(&server->change, &server->lock);
}

int server_flush_mounts(struct server *server)
{
    AUTO(strings) struct strings argv = { 0 };
    strings_add_all(&argv, ARGV("/proc/self/exe", "daemon-flush"));
    AUTO(ws_list) struct ws_list all = registry_list(server->registry);
    VEC_EACH (ws, &all)
        if (ws_is_mounted(*ws))
            strings_add(&argv, (*ws)->name);
    int ends[2];
    if (argv.count == 2)
        return 0;
    if (socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends) < 0)
        return fail_bare(errno);
    struct process child;
    int r = process_start(&(struct process_spec){ (const char *const *)argv.items }, ends[1],
                          PROCESS_NULL, STDERR_FILENO, &child);
    close(ends[1]);
    converse(server, &(struct session){ server->registry, ends[0], .greeted = true });
    close(ends[0]);
    return r < 0 ? r : process_wait(&child);
}

void server_finish(struct server *server, int result)
{
    AUTO(buf) struct buf reply = { 0 };
    frame_begin(&reply, REPLY_DONE);
    if (result < 0)
        session_put_error(&reply, result);
    VEC_FREE(&server->stoppers, socket, frame_send(*socket, &reply));
    free(server->sockets.items);
    free(server->paused.items);
    free(server);
}
