#include "sandbox/proxy/connection.h"

#include <sys/socket.h>

#include "sandbox/proxy/approve.h"
#include "sandbox/proxy/exchange.h"
#include "sandbox/proxy/hello.h"
#include "sandbox/proxy/swap.h"
#include "util/error.h"
#include "util/text.h"
#include "util/thread.h"

#define LINGER (2 * SECOND)

enum {
    IDLE_TIMEOUTS = 10, /* how many wsfs.net.timeouts a connection may rest between requests */
    REPORTED_PATH_MAX = 1000,
    FOREIGN_VALUE_MIN = 16, /* shorter values would turn up in other hosts' downloads by chance */
};

struct connection {
    struct service *service;
    const struct proxy_policy *policy;
    struct stream client;
    struct upstream upstream;
    struct route route;
    uint16_t named_port;     /* for a client that has connected to an allowed name */
    bool used;               /* it has carried a request */
    struct request *request; /* the one in hand */
    bool answered;           /* the client has had a status for it */
    bool awaits_person;
};

/* The last row is for every other failure. */
static const struct refusal {
    int code, status;
    const char *phrase;
} refusals[] = {
    { -EINVAL, 400, "Bad Request" },
    { -EPERM, 403, "Forbidden" },
    { -ETIME, 408, "Request Timeout" },
    { -ENAMETOOLONG, 414, "URI Too Long" },
    { -EPROTOTYPE, 426, "Upgrade Required" },
    { -EMSGSIZE, 431, "Request Header Fields Too Large" },
    { -EBUSY, 503, "Service Unavailable" },
    { -ETIMEDOUT, 504, "Gateway Timeout" },
    { -EIO, 502, "Bad Gateway" },
};

static int64_t deadline(const struct connection *connection)
{
    return clock_steady() + connection->policy->timeout;
}

static void report(struct connection *connection, enum proxy_outcome outcome, int status,
                   const char *reason)
{
    const struct request *request = connection->request;
    struct endpoint_text host = endpoint_show(&request->host, PORT_HTTPS);
    AUTO(mem) char *path = xformat("%.*s", REPORTED_PATH_MAX, buf_text(&request->path));
    AUTO(mem) char *why = text_safe(reason);
    struct proxy_event event = { outcome,
                                 status,
                                 request->head.method ?: "",
                                 request->host.port ? host.text : "",
                                 path,
                                 request->credential ?: "",
                                 why,
                                 socket_peer_port(connection->client.fd) };
    service_report(connection->service, &event);
}

static void refuse(struct connection *connection, int code)
{
    const struct refusal *row = refusals;
    while (row->code != code && row + 1 < refusals + COUNT(refusals))
        row++;
    AUTO(mem) char *reason = text_safe(error_text(code));
    report(connection, row->status < 500 ? PROXY_REFUSED : PROXY_FAILED,
           connection->answered ? 0 : row->status, reason);
    if (connection->answered)
        return;
    AUTO(mem) char *body = xformat("wsfs: %s\n", reason);
    bool head_only = text_equal(connection->request->head.method ?: "", "HEAD");
    buf_printf(&connection->client.out,
               "HTTP/1.1 %d %s\r\nX-Wsfs-Reason: %s\r\nContent-Type: text/plain\r\n"
               "Content-Length: %zu\r\nConnection: close\r\n\r\n%s",
               row->status, row->phrase, reason, strlen(body), head_only ? "" : body);
}

static int read_head(struct connection *connection)
{
    struct stream *client = &connection->client;
    int64_t idle = connection->policy->timeout * (connection->used ? IDLE_TIMEOUTS : 1);
    if (!client->in.len && stream_receive(client, clock_steady() + idle) < 0)
        return fail_bare(ECANCELED);
    connection->used = true;
    for (int64_t limit = deadline(connection);;) {
        ssize_t size =
            http_parse_request(client->in.data, client->in.len, &connection->request->head);
        if (size) {
            buf_consume(&client->in, MAX(size, 0));
            return (int)MIN(size, 0);
        }
        int r = stream_receive(client, limit);
        if (r == -ETIMEDOUT)
            return fail(ETIME, "the request's head has stalled (wsfs.net.timeout)");
        if (r < 0)
            return r == -EPIPE ? fail(EINVAL, "the request's head ended early")
                               : fail_bare(ECANCELED);
    }
}

static void track(const struct connection *connection, enum proxy_phase phase, int change)
{
    const struct proxy_spec *spec = &connection->service->spec;
    const struct request *request = connection->request;
    if (spec->track)
        spec->track(spec->context, phase, request->head.method, buf_text(&request->path), change);
}

static void report_waiting(void *context)
{
    struct connection *connection = context;
    connection->awaits_person = true;
    track(connection, PHASE_APPROVAL, 1);
    report(connection, PROXY_WAITING, 0, "");
}

static int ask_person(struct connection *connection)
{
    const struct request *request = connection->request;
    const struct proxy_spec *spec = &connection->service->spec;
    struct endpoint_text host = endpoint_show(&request->host, PORT_HTTPS);
    AUTO(mem) char *path = xformat("%s%s", buf_text(&request->path), request->query);
    int64_t now = clock_wall();
    struct approval question = { .workspace = spec->workspace,
                                 .method = request_method(request),
                                 .host = host.text,
                                 .path = path,
                                 .since = now,
                                 .expiry = now + connection->policy->ask_timeout };
    int r =
        approve_await(spec->approvals, &question, &connection->client, report_waiting, connection);
    if (connection->awaits_person)
        track(connection, PHASE_APPROVAL, -1);
    connection->awaits_person = false;
    if (r == -ETIMEDOUT)
        return fail(EPERM, "nobody answered in time with 'wsfs approve'");
    if (r == -ECANCELED)
        return fail(EPERM, "the client left before a person answered");
    if (r < 0)
        return fail(EIO, "cannot ask a person: %s", strerror(-r));
    return r ? 0 : fail(EPERM, "a person refused it");
}

static int read_server_name(struct connection *connection, struct buf *name)
{
    struct stream *client = &connection->client;
    int r;
    for (int64_t limit = deadline(connection);
         (r = hello_server_name(client->in.data, client->in.len, name)) == 0;)
        if (stream_receive(client, limit) < 0)
            return fail(EINVAL, "the TLS greeting is incomplete");
    return r;
}

static int check_server_name(struct connection *connection)
{
    const struct endpoint *host = &connection->route.host;
    AUTO(buf) struct buf name = { 0 };
    TRY(read_server_name(connection, &name));
    struct endpoint named;
    if (!name.len || strcasecmp(name.data, host->host) == 0 ||
        (endpoint_parse(name.data, name.len, host->port, &named) == 0 &&
         endpoint_equal(&named, host)))
        return memchr(buf_text(&name), '\0', name.len) ? fail_bare(EINVAL) : 0;
    return fail(EPERM, "the name in the TLS greeting (SNI) is not the one that was connected to");
}

static int decrypt(struct connection *connection)
{
    SSL *tls = NULL;
    TRY(authority_pose_as(connection->service->authority, connection->route.host.host, &tls));
    int r = stream_start_tls(&connection->client, tls, deadline(connection));
    if (r < 0 && r != -ECANCELED)
        return fail(EIO, "TLS with the client failed (%s); it must trust $SSL_CERT_FILE",
                    error_text(r));
    connection->route.secure = true;
    return r < 0 ? r : 1;
}

static int confirm_tunnel(struct connection *connection)
{
    connection->answered = true;
    buf_puts(&connection->client.out, "HTTP/1.1 200 Connection established\r\n\r\n");
    return stream_send(&connection->client, deadline(connection));
}

/* Returns 1 if the host is allowed whole, and is then connected; else 0. */
static int open_tunnel(struct connection *connection)
{
    const struct request *request = connection->request;
    if (request->guarded || rules_reach(&connection->policy->rules, &request->host) != REACH_ALL)
        return 0;
    TRY(upstream_open(&connection->service->dialer, &request->host, TRANSPORT_TUNNEL,
                      &connection->upstream));
    report(connection, PROXY_PASSED, 200, "");
    return 1;
}

/* `opaque` is from open_tunnel, or the reason to refuse. */
static int serve_tls(struct connection *connection, int opaque)
{
    static const char access_denied[] = { 21, 3, 3, 0, 2, 2, 49 };
    int r = opaque < 0 ? opaque : check_server_name(connection);
    if (r < 0) {
        buf_add(&connection->client.out, access_denied, sizeof access_denied);
        return r;
    }
    if (!opaque)
        return decrypt(connection);
    stream_relay(&connection->client, &connection->upstream.stream, connection->policy->timeout);
    return 0;
}

/* What comes through a tunnel is TLS for that host, or else HTTP, which is judged as any other. */
static int serve_connect(struct connection *connection)
{
    struct stream *client = &connection->client;
    int opaque = open_tunnel(connection);
    TRY(opaque);
    connection->route.host = connection->request->host;
    if (confirm_tunnel(connection) < 0 ||
        (!client->in.len && stream_receive(client, deadline(connection)) < 0))
        return fail_bare(ECANCELED);
    return *client->in.data == TLS_HANDSHAKE ? serve_tls(connection, opaque) : 1;
}

/* All allowed names have one address, so a client has to say which it means. */
static int take_name(struct connection *connection, const char *name, size_t len)
{
    struct endpoint host;
    if (!len)
        return fail(EINVAL, "the client does not name its host, by SNI or a Host header");
    TRY(endpoint_parse(name, len, 0, &host));
    host.port = connection->named_port;
    connection->route.host = host;
    return 0;
}

/* Judges a greeting as the CONNECT that a client who knew of the proxy would have sent. */
static int judge_greeting(struct connection *connection)
{
    struct request *request = connection->request;
    AUTO(buf) struct buf name = { 0 };
    request->head.method = "CONNECT";
    request->connect = true;
    TRY(read_server_name(connection, &name));
    if (connection->named_port)
        TRY(take_name(connection, name.data, name.len));
    request->host = connection->route.host;
    request->guarded = policy_binds(connection->policy, &request->host);
    TRY(request_judge(request, connection->policy));
    return open_tunnel(connection);
}

/* The start of a client that takes the proxy for its host. Returns 1 if a request follows. */
static int serve_unaware(struct connection *connection)
{
    connection->answered = true;
    connection->request->host = connection->route.host;
    int r = stream_receive(&connection->client, deadline(connection));
    if (r == -ETIMEDOUT)
        return fail(EINVAL, "the client is silent; what is neither HTTP nor TLS needs --forward");
    if (r < 0)
        return fail_bare(ECANCELED);
    if (*connection->client.in.data != TLS_HANDSHAKE)
        return 1;
    return serve_tls(connection, judge_greeting(connection));
}

static void report_answer(void *context, int status)
{
    struct connection *connection = context;
    connection->answered = true;
    report(connection, PROXY_PASSED, status, "");
}

static int send_head(struct connection *connection)
{
    struct request *request = connection->request;
    struct service *service = connection->service;
    struct upstream *upstream = &connection->upstream;
    TRY(swap_credentials(request, connection->policy, service->vault));
    vault_learn(service->vault, &request->host);
    vault_scrub(service->vault, request->guarded ? 0 : FOREIGN_VALUE_MIN, &request->scrub);
    enum transport transport = request->secure ? TRANSPORT_TLS : TRANSPORT_PLAIN;
    /* A base URL does not say which of the two a server on this machine speaks. */
    if (request->by_base_url && endpoint_is_loopback(&request->host))
        transport = TRANSPORT_EITHER;
    int r = upstream_open(&service->dialer, &request->host, transport, upstream);
    if (r < 0) {
        request->credential = NULL;
        return r;
    }
    request_put_head(request, upstream->forwarded ? buf_text(&upstream->login) : NULL,
                     &upstream->stream.out);
    if (!request->head.old && http_lists(&request->head, "Expect", "100-continue"))
        buf_puts(&connection->client.out, "HTTP/1.1 100 Continue\r\n\r\n");
    return 0;
}

static int forward(struct connection *connection)
{
    TRY(send_head(connection));
    struct stream *host = &connection->upstream.stream;
    AUTO(exchange)
    struct exchange exchange = { &connection->client,         host,          connection->request,
                                 connection->policy->timeout, report_answer, connection };
    int r = exchange_run(&exchange);
    if (r == -ECANCELED && !connection->answered)
        report(connection, PROXY_PASSED, 0, "");
    TRY(r);
    if (exchange.reply.status == 101) {
        stream_relay(&connection->client, host, connection->policy->timeout);
        return 0;
    }
    if (!exchange.reply.host_stays || exchange.host_deaf || host->out.len)
        upstream_drop(&connection->upstream);
    return exchange.reply.client_stays;
}

static struct route base_route(const struct entrance *base)
{
    return (struct route){ base->host, true, base->port };
}

/* A client that ignores no_proxy asks the proxy's own port for a base URL. */
static const struct entrance *find_base(const struct connection *connection)
{
    const struct endpoint *host = &connection->request->host;
    if (connection->route.host.port || !endpoint_is_loopback(host) ||
        rules_reach(&connection->policy->rules, host) != REACH_NONE)
        return NULL;
    VEC_EACH (base, connection->service->spec.entrances)
        if (base->kind == ENTRANCE_BASE_URL && base->port == host->port)
            return base;
    return NULL;
}

/* Returns 1 if another request may follow. */
static int serve_request(struct connection *connection)
{
    struct request *request = connection->request;
    TRY(read_head(connection));
    const char *host = http_get(&request->head, "Host") ?: "";
    if (connection->named_port && !connection->route.host.port)
        TRY(take_name(connection, host, strlen(host)));
    TRY(request_locate(request, connection->policy, &connection->route));
    const struct entrance *base = find_base(connection);
    if (base) {
        struct route route = base_route(base);
        if (request->connect) {
            connection->route = route;
            return confirm_tunnel(connection) < 0 ? fail_bare(ECANCELED) : 1;
        }
        TRY(request_locate(request, connection->policy, &route));
    }
    int verdict = request_judge(request, connection->policy);
    TRY(verdict);
    if (request->connect)
        return serve_connect(connection);
    TRY(swap_check(request, connection->policy));
    if (verdict == VERDICT_ASK)
        TRY(ask_person(connection));
    track(connection, PHASE_EXCHANGE, 1);
    int r = forward(connection);
    track(connection, PHASE_EXCHANGE, -1);
    return r;
}

/* Closing a socket that has unread input resets it, and the client could lose its answer. */
static void part(struct connection *connection)
{
    struct stream *client = &connection->client;
    upstream_drop(&connection->upstream);
    if (stream_send(client, deadline(connection)) < 0)
        return;
    stream_finish(client);
    for (int64_t limit = clock_steady() + LINGER;
         clock_steady() < limit && stream_receive(client, limit) == 0;)
        buf_resize(&client->in, 0);
}

static struct connection connection_new(struct service *service, int fd)
{
    return (struct connection){
        service, service->spec.policy, { fd, service->dialer.stop }, UPSTREAM_EMPTY
    };
}

void connection_serve(struct service *service, int fd, const struct entrance *entrance)
{
    struct connection connection = connection_new(service, fd);
    connection.route = entrance->kind == ENTRANCE_BASE_URL ? base_route(entrance)
                                                           : (struct route){ entrance->host };
    connection.named_port = entrance->kind == ENTRANCE_NAMES ? entrance->port : 0;
    bool is_unaware = entrance->kind == ENTRANCE_NAMES || entrance->kind == ENTRANCE_ADDRESS;
    for (int r = 1; r > 0; is_unaware = false) {
        AUTO(request) struct request request = { 0 };
        connection.request = &request;
        connection.answered = false;
        r = is_unaware ? serve_unaware(&connection) : serve_request(&connection);
        if (r < 0 && r != -ECANCELED)
            refuse(&connection, r);
        connection.request = NULL;
    }
    part(&connection);
    stream_drop(&connection.client);
}

void connection_turn_away(struct service *service, int fd)
{
    struct connection connection = connection_new(service, fd);
    connection.request = &(struct request){ 0 };
    refuse(&connection, fail(EBUSY, "the proxy has too many connections open"));
    stream_flush(&connection.client);
    stream_drop(&connection.client);
}
