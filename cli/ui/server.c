#include "cli/ui/server.h"

#include <event2/buffer.h>
#include <event2/event.h>
#include <event2/http.h>
#include <signal.h>

#include "cli/ui/assets.h"
#include "cli/ui/routes.h"
#include "util/io.h"
#include "util/text.h"
#include "util/thread.h"

#define API "/api/"

enum {
    HEADERS_MAX = 64 << 10, /* a browser sends the cookies of every port of this host */
    BODY_MAX = 64 << 10,
    CALLS_MAX = 64,
    PATIENCE_S = 30, /* with a connection that says nothing */
    LAST_REPLY_US = 50000,
};

static const int endings[] = { SIGINT, SIGTERM, SIGHUP };

struct server {
    const struct repo *repo;
    struct ui_access *access;
    struct event_base *events;
    struct evhttp *http;
    struct event *signals[COUNT(endings)], *answers;
    int answered[2]; /* a pipe of pointers to struct errand */
    size_t calls;    /* under way */
    bool is_ending;
};

/* A call on its way to its thread and back. Only the server's thread touches the request. */
struct errand {
    struct server *server;
    struct evhttp_request *request;
    pthread_t thread;
    const struct route *route;
    struct api_call call;
    int status;
    char *text;
};

static const char *const guards[][2] = {
    { "Content-Security-Policy",
      "default-src 'none'; script-src 'self'; style-src 'self'; img-src data:; connect-src 'self'; "
      "base-uri 'none'; form-action 'none'; frame-ancestors 'none'; "
      "require-trusted-types-for 'script'; trusted-types colourer" },
    { "X-Content-Type-Options", "nosniff" },
    { "Cross-Origin-Opener-Policy", "same-origin" },
    { "Cross-Origin-Resource-Policy", "same-origin" },
    { "Referrer-Policy", "same-origin" },
    { "Cache-Control", "no-store" },
};

static void send_bytes(struct evhttp_request *request, int status, const char *type,
                       const char *data, size_t len)
{
    struct evkeyvalq *headers = evhttp_request_get_output_headers(request);
    for (size_t i = 0; i < COUNT(guards); i++)
        evhttp_add_header(headers, guards[i][0], guards[i][1]);
    evhttp_add_header(headers, "Content-Type", type);
    if (status == 401)
        evhttp_add_header(headers, "WWW-Authenticate", "Bearer");
    if (evhttp_request_get_command(request) != EVHTTP_REQ_HEAD)
        evbuffer_add(evhttp_request_get_output_buffer(request), data, len);
    evhttp_send_reply(request, status, NULL, NULL);
}

static void send_json(struct evhttp_request *request, int status, const char *text)
{
    send_bytes(request, status, "application/json", text, strlen(text));
}

/* Takes the value over. The caller owns the text. */
static char *dump(json_t *value)
{
    AUTO(json) json_t *own = value;
    return json_dumps(own, JSON_COMPACT) ?: xstrdup("{}");
}

static char *dump_error(int code)
{
    return dump(json_pack("{so}", "error", json_text(error_text(code))));
}

static void send_error(struct evhttp_request *request, int status, int code)
{
    AUTO(mem) char *text = dump_error(code);
    send_json(request, status, text);
}

static int status_of(int code)
{
    switch (-code) {
    case EINVAL:
    case ERANGE:
        return 400;
    case ENOENT:
        return 404;
    case EAGAIN:
    case EBUSY:
    case EEXIST:
    case ECANCELED:
        return 409;
    case EIDRM:
        return 410;
    default:
        return 500;
    }
}

static void errand_free(struct errand *errand)
{
    api_call_drop(&errand->call);
    free(errand->text);
    free(errand);
}
DEFINE_DROP(errand, errand_free)

static void *run_errand(void *context)
{
    struct errand *errand = context;
    int r = route_answer(errand->route, &errand->call);
    errand->status = r < 0 ? status_of(r) : 200;
    errand->text = r < 0 ? dump_error(r) : dump(TAKE(errand->call.reply));
    io_write(errand->server->answered[1], &errand, sizeof errand);
    return NULL;
}

static void end_if_idle(struct server *server)
{
    if (server->is_ending && !server->calls)
        event_base_loopexit(server->events, &(struct timeval){ 0, LAST_REPLY_US });
}

/* libevent keeps a request whose client has left until it is answered. */
static void on_answer(int fd, UNUSED short what, void *context)
{
    struct server *server = context;
    AUTO(errand) struct errand *errand = NULL;
    if (io_read(fd, &errand, sizeof errand) != sizeof errand)
        return;
    pthread_join(errand->thread, NULL);
    send_json(errand->request, errand->status, errand->text);
    server->calls--;
    end_if_idle(server);
}

static int read_body(struct evhttp_request *request, json_t **out)
{
    struct evbuffer *input = evhttp_request_get_input_buffer(request);
    size_t len = evbuffer_get_length(input);
    char *text = (char *)evbuffer_pullup(input, -1);
    json_error_t error = { 0 };
    json_mend_surrogates(text, len);
    *out = len ? json_loadb(text, len, JSON_REJECT_DUPLICATES, &error) : json_object();
    return json_is_object(*out) ? 0
                                : fail(EINVAL, "the body is no JSON object%s%s", *out ? "" : ": ",
                                       *out ? "" : error.text);
}

static int start_errand(struct server *server, struct evhttp_request *request, const char *method,
                        const char *path)
{
    AUTO(errand) struct errand *errand = xcalloc(1, sizeof *errand);
    *errand = (struct errand){ server, request, .call.repo = server->repo };
    TRY(route_find(method, path, &errand->route, &errand->call.words));
    TRY(read_body(request, &errand->call.body));
    TRY(thread_start(&errand->thread, "call", run_errand, errand));
    server->calls++;
    errand = NULL;
    return 0;
}

static void serve_api(struct server *server, struct evhttp_request *request, const char *path)
{
    enum evhttp_cmd_type command = evhttp_request_get_command(request);
    const char *method = command == EVHTTP_REQ_GET      ? "GET"
                         : command == EVHTTP_REQ_POST   ? "POST"
                         : command == EVHTTP_REQ_DELETE ? "DELETE"
                                                        : "such";
    bool signs_in = command == EVHTTP_REQ_POST && text_equal(path, "session");
    const char *bearer =
        evhttp_find_header(evhttp_request_get_input_headers(request), "Authorization");
    int r = access_check_bearer(server->access, bearer, signs_in);
    if (r < 0) {
        send_error(request, 401, r);
    } else if (signs_in) {
        AUTO(mem)
        char *text = dump(json_pack("{ss so}", "token", server->access->token, "repository",
                                    json_text(path_name(server->repo->worktree))));
        send_json(request, 200, text);
    } else if (server->is_ending) {
        send_error(request, 503, fail(EAGAIN, "the server is stopping"));
    } else if (server->calls >= CALLS_MAX) {
        send_error(request, 503, fail(EAGAIN, "%d calls are under way; try again", CALLS_MAX));
    } else if ((r = start_errand(server, request, method, path)) < 0) {
        send_error(request, status_of(r), r);
    }
}

static void on_request(struct evhttp_request *request, void *context)
{
    struct server *server = context;
    struct evkeyvalq *headers = evhttp_request_get_input_headers(request);
    const char *path = evhttp_uri_get_path(evhttp_request_get_evhttp_uri(request)) ?: "";
    int r = access_check_place(server->access, evhttp_find_header(headers, "Host"),
                               evhttp_find_header(headers, "Origin"));
    if (r < 0) {
        send_error(request, 403, r);
    } else if (text_starts(path, API)) {
        serve_api(server, request, path + strlen(API));
    } else if (evhttp_request_get_command(request) & (EVHTTP_REQ_GET | EVHTTP_REQ_HEAD)) {
        const struct asset *asset = assets_find(path);
        send_bytes(request, 200, asset->type, asset->start, asset->end - asset->start);
    } else {
        send_error(request, 404, fail(ENOENT, "the API is under " API));
    }
}

/* A second signal finds no handler, and ends the process. */
static void on_signal(UNUSED int number, UNUSED short what, void *context)
{
    struct server *server = context;
    for (size_t i = 0; i < COUNT(endings); i++)
        event_del(server->signals[i]);
    server->is_ending = true;
    if (server->calls)
        cli_say("ending once %zu call%s answered", server->calls,
                server->calls == 1 ? " is" : "s are");
    end_if_idle(server);
}

static void server_drop(struct server *server)
{
    for (size_t i = 0; i < COUNT(endings); i++)
        if (server->signals[i])
            event_free(server->signals[i]);
    if (server->answers)
        event_free(server->answers);
    if (server->http)
        evhttp_free(server->http);
    if (server->events)
        event_base_free(server->events);
    fd_drop(&server->answered[0]);
    fd_drop(&server->answered[1]);
}

static bool watch(struct server *server, int subject, short what, event_callback_fn callback,
                  struct event **out)
{
    *out = event_new(server->events, subject, (short)(what | EV_PERSIST), callback, server);
    return *out && event_add(*out, NULL) == 0;
}

static bool set_up(struct server *server, int listener)
{
    if (!(server->events = event_base_new()) || !(server->http = evhttp_new(server->events)) ||
        evhttp_accept_socket(server->http, listener) < 0 ||
        pipe2(server->answered, O_CLOEXEC) < 0 ||
        !watch(server, server->answered[0], EV_READ, on_answer, &server->answers))
        return false;
    for (size_t i = 0; i < COUNT(endings); i++)
        if (!watch(server, endings[i], EV_SIGNAL, on_signal, &server->signals[i]))
            return false;
    evhttp_set_max_headers_size(server->http, HEADERS_MAX);
    evhttp_set_max_body_size(server->http, BODY_MAX);
    /* Or a client that is still sending too much would never read why. */
    evhttp_set_flags(server->http, EVHTTP_SERVER_LINGERING_CLOSE);
    evhttp_set_timeout(server->http, PATIENCE_S);
    evhttp_set_gencb(server->http, on_request, server);
    return true;
}

int server_run(const struct repo *repo, struct ui_access *access, int listener,
               int (*ready)(void *context), void *context)
{
    AUTO(server) struct server server = { repo, access, .answered = { -1, -1 } };
    if (!set_up(&server, listener))
        return fail_cause(errno, "cannot start the server");
    process_umask();
    TRY(ready(context));
    return event_base_dispatch(server.events) < 0 ? fail_cause(errno, "the server has failed") : 0;
}
