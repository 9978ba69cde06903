#include "sandbox/proxy/upstream.h"

#include <netinet/in.h>
#include <netinet/tcp.h>
#include <openssl/ssl.h>
#include <openssl/x509v3.h>

#include "sandbox/proxy/closed_port.h"
#include "sandbox/proxy/http.h"
#include "sandbox/proxy/parent.h"
#include "sandbox/proxy/trust.h"
#include "util/error.h"
#include "util/thread.h"

/* How long an address may take while others are still to be tried. */
#define ADDRESS_PATIENCE (3 * SECOND)
/* Behind a proxy, the resolver may not know outside names at all. */
#define PARENT_RESOLVE_PATIENCE (2 * SECOND)

static SSL_CTX *make_verifier(const struct strings *env)
{
    AUTO(buf) struct buf roots = { 0 };
    trust_collect(env, &roots);
    SSL_CTX *context = SSL_CTX_new(TLS_client_method());
    BIO *text = BIO_new_mem_buf(buf_text(&roots), (int)roots.len);
    if (!context || !text || !SSL_CTX_set_min_proto_version(context, TLS1_2_VERSION)) {
        SSL_CTX_free(context);
        BIO_free(text);
        return NULL;
    }
    SSL_CTX_set_verify(context, SSL_VERIFY_PEER, NULL);
    X509_STORE *store = SSL_CTX_get_cert_store(context);
    X509_STORE_set_flags(store, X509_V_FLAG_PARTIAL_CHAIN);
    while (!BIO_eof(text)) {
        X509 *root = PEM_read_bio_X509(text, NULL, NULL, NULL);
        if (root)
            X509_STORE_add_cert(store, root);
        X509_free(root);
    }
    BIO_free(text);
    return context;
}

static SSL *new_client(struct dialer *dialer, const char *host)
{
    LOCKED(&dialer->lock);
    if (!dialer->verifier)
        dialer->verifier = make_verifier(&dialer->policy->env);
    SSL *tls = dialer->verifier ? SSL_new(dialer->verifier) : NULL;
    if (!tls)
        return NULL;
    SSL_set_connect_state(tls);
    SSL_set_hostflags(tls, X509_CHECK_FLAG_NO_PARTIAL_WILDCARDS);
    struct address address;
    if (address_parse(host, &address)
            ? X509_VERIFY_PARAM_set1_ip_asc(SSL_get0_param(tls), host)
            : SSL_set1_host(tls, host) && SSL_set_tlsext_host_name(tls, host))
        return tls;
    SSL_free(tls);
    return NULL;
}

static int secure(struct dialer *dialer, const char *host, struct stream *stream, int64_t deadline)
{
    int r = stream_start_tls(stream, new_client(dialer, host), deadline);
    if (r == -EKEYREJECTED)
        return fail(r, "its certificate is not trusted (%s); SSL_CERT_FILE on the host adds a CA",
                    error_text(r));
    return r == -EPROTO ? fail(r, "TLS failed: %s", error_text(r)) : r;
}

static int connect_to(const struct address *address, uint16_t port, int stop, int64_t deadline)
{
    struct socket_address to = address_with_port(address, port);
    AUTO(fd) int fd = socket(to.any.sa_family, SOCK_STREAM | SOCK_CLOEXEC | SOCK_NONBLOCK, 0);
    if (fd < 0 || setsockopt(fd, IPPROTO_TCP, TCP_NODELAY, &(int){ 1 }, sizeof(int)) < 0 ||
        setsockopt(fd, SOL_SOCKET, SO_KEEPALIVE, &(int){ 1 }, sizeof(int)) < 0)
        return fail_bare(errno);
    if (connect(fd, &to.any, to.len) < 0 && errno != EINPROGRESS)
        return fail_bare(errno);
    TRY(stream_wait(stop, (struct pollfd){ fd, POLLOUT, 0 }, (struct pollfd){ -1 }, deadline));
    int error;
    if (getsockopt(fd, SOL_SOCKET, SO_ERROR, &error, &(socklen_t){ sizeof error }) < 0)
        return fail_bare(errno);
    return error ? fail_bare(error) : fd_take(&fd);
}

int upstream_connect(const struct addresses *list, uint16_t port, struct stream *stream,
                     int64_t deadline)
{
    int first = fail_bare(EHOSTUNREACH);
    for (size_t i = 0; i < list->count; i++) {
        int64_t soon = i + 1 < list->count ? clock_steady() + ADDRESS_PATIENCE : deadline;
        int fd = connect_to(&list->items[i], port, stream->stop, MIN(soon, deadline));
        if (fd >= 0) {
            stream->fd = fd;
            return 0;
        }
        first = i == 0 || fd == -ECANCELED ? fd : first;
    }
    return fail_bare(first);
}

/* Leaves only the addresses that may be connected to. */
static int vet(const struct rules *rules, const struct endpoint *host, struct addresses *list)
{
    TRY(closed_port_check(list, host->port));
    struct endpoint first = { .port = host->port };
    memcpy(first.host, address_show(&list->items[0]).text, sizeof(struct address_text));
    size_t kept = 0;
    for (size_t i = 0; i < list->count; i++)
        if (rules_admit(rules, &list->items[i], host->port))
            list->items[kept++] = list->items[i];
    list->count = kept;
    if (kept)
        return 0;
    return fail(EPERM,
                "%s leads to a local or private address, which a rule must name; "
                "add --allow-host '%s'",
                host->host, endpoint_show(&first, PORT_HTTPS).text);
}

static int open_tunnel(const struct parent *parent, struct upstream *upstream, int64_t deadline)
{
    struct stream *stream = &upstream->stream;
    struct endpoint_text target = endpoint_show(&upstream->host, 0);
    buf_printf(&stream->out, "CONNECT %s HTTP/1.1\r\nHost: %s\r\n%s\r\n", target.text, target.text,
               buf_text(&parent->login));
    TRY(stream_send(stream, deadline));
    AUTO(http_head) struct http_head head = { 0 };
    ssize_t size;
    while ((size = http_parse_response(buf_text(&stream->in), stream->in.len, &head)) == 0)
        TRY(stream_receive(stream, deadline));
    TRY((int)size);
    buf_consume(&stream->in, size);
    return head.status / 100 == 2 ? 0 : fail(EIO, "it answered %d", head.status);
}

static int go_through(struct dialer *dialer, const struct parent *parent, struct upstream *upstream,
                      bool plain, int64_t deadline)
{
    struct addresses list;
    TRY(resolve_host(parent->host.host, dialer->stop, deadline, &list));
    TRY(upstream_connect(&list, parent->host.port, &upstream->stream, deadline));
    if (parent->secure)
        TRY(secure(dialer, parent->host.host, &upstream->stream, deadline));
    if (!plain)
        return open_tunnel(parent, upstream, deadline);
    upstream->forwarded = true;
    buf_puts(&upstream->login, buf_text(&parent->login));
    return 0;
}

static int dial(struct dialer *dialer, enum transport transport, struct upstream *upstream)
{
    const struct proxy_policy *policy = dialer->policy;
    const struct endpoint *host = &upstream->host;
    int64_t deadline = clock_steady() + policy->timeout;
    bool plain = transport == TRANSPORT_PLAIN;
    AUTO(parent) struct parent parent = { 0 };
    /* A credential that is sent in the clear passes through nothing else. */
    bool private = plain && endpoint_is_loopback(host) && policy_binds(policy, host);
    int indirect = private ? 0 : parent_find(&policy->env, host, plain, &parent);
    TRY(indirect);

    struct addresses list;
    int r = resolve_host(host->host, dialer->stop,
                         indirect ? clock_steady() + PARENT_RESOLVE_PATIENCE : deadline, &list);
    if (r < 0 && !(indirect && (r == -ENOENT || r == -ETIMEDOUT)))
        return r;
    if (r == 0)
        TRY(vet(&policy->rules, host, &list));
    if (!indirect)
        TRY(upstream_connect(&list, host->port, &upstream->stream, deadline));
    else if ((r = go_through(dialer, &parent, upstream, plain, deadline)) < 0)
        return fail(r, "the host's own proxy: %s", error_text(r));
    return plain || transport == TRANSPORT_TUNNEL
               ? 0
               : secure(dialer, host->host, &upstream->stream, deadline);
}

static int redial(struct dialer *dialer, const struct endpoint *host, enum transport transport,
                  struct upstream *upstream)
{
    upstream_drop(upstream);
    upstream->stream.stop = dialer->stop;
    upstream->host = *host;
    return dial(dialer, transport, upstream);
}

static bool is_reusable(struct upstream *upstream, const struct endpoint *host,
                        enum transport transport)
{
    struct stream *stream = &upstream->stream;
    bool suits = upstream->transport == transport ||
                 (upstream->transport == TRANSPORT_TUNNEL && transport == TRANSPORT_PLAIN);
    return stream->fd >= 0 && suits && endpoint_equal(&upstream->host, host) &&
           stream_fill(stream) == 0 && !stream->ended && !stream->in.len;
}

int upstream_open(struct dialer *dialer, const struct endpoint *host, enum transport transport,
                  struct upstream *upstream)
{
    assert(transport != TRANSPORT_EITHER || endpoint_is_loopback(host));
    if (is_reusable(upstream, host, transport))
        return 0;
    int r = redial(dialer, host, transport, upstream);
    if (r == -EPROTO && transport == TRANSPORT_EITHER)
        r = redial(dialer, host, TRANSPORT_PLAIN, upstream);
    upstream->transport = transport;
    if (r == 0)
        return 0;
    upstream_drop(upstream);
    if (r == -EPERM || r == -ECANCELED)
        return r;
    return fail(r == -ETIMEDOUT ? r : EIO, "cannot reach %s: %s",
                endpoint_show(host, PORT_HTTPS).text, error_text(r));
}

void upstream_drop(struct upstream *upstream)
{
    stream_drop(&upstream->stream);
    fd_drop(&upstream->stream.fd);
    buf_drop(&upstream->login);
    *upstream = UPSTREAM_EMPTY;
}
