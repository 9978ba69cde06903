#include "daemon/server.h"

#include <stdio.h>
#include <sys/eventfd.h>
#include <sys/socket.h>

#include "daemon/session.h"
#include "util/process.h"

struct server {
    struct registry *registry;
    int alarm;

    pthread_mutex_t lock; /* over the rest */
    pthread_cond_t change;
    VEC(int) sockets;
    VEC(int) stoppers;
    int64_t last_use;
};

struct connection {
    struct server *server;
    struct session session;
};

struct server *server_new(struct registry *registry, int alarm)
{
    struct server *server = xmalloc(sizeof *server);
    *server = (struct server){ registry, alarm, PTHREAD_MUTEX_INITIALIZER, PTHREAD_COND_INITIALIZER,
                               .last_use = clock_steady() };
    return server;
}

static void converse(struct session *session)
{
    AUTO(buf) struct buf reply = { 0 };
    struct inbox inbox = { 0 };
    struct wire request;
    while (frame_receive(session->socket, &inbox, REQUEST_MAX, &request) == 0) {
        bool answers = session_serve(session, request, &reply);
        if (session->stops || (answers && frame_send(session->socket, &reply) < 0))
            break;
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
    converse(&connection->session);
    part(connection->server, &connection->session);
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
    struct connection *connection = xmalloc(sizeof *connection);
    *connection = (struct connection){ server, { server->registry, socket, peer.pid } };
    pthread_mutex_lock(&server->lock);
    VEC_PUSH(&server->sockets, socket);
    pthread_mutex_unlock(&server->lock);
    int r = thread_start(NULL, "command", serve, connection);
    if (r < 0) {
        fprintf(stderr, "cannot start a thread for a command: %s\n", strerror(-r));
        part(server, &connection->session);
        free(connection);
    }
}

int64_t server_last_use(struct server *server)
{
    LOCKED(&server->lock);
    return server->sockets.count ? clock_steady() : server->last_use;
}

void server_drain(struct server *server)
{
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
    converse(&(struct session){ server->registry, ends[0], .greeted = true });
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
    free(server);
}
