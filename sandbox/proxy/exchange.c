#include "sandbox/proxy/exchange.h"

#include "util/error.h"
#include "util/thread.h"

static bool awaits_body(const struct exchange *exchange)
{
    return !exchange->request->body.done && !exchange->host_deaf && !exchange->host->out.len;
}

/* Reading on after the body is how a client's leaving is noticed. */
static bool listens_to_client(const struct exchange *exchange)
{
    return exchange->client->in.len < STREAM_PIECE;
}

static int send_body(struct exchange *exchange)
{
    struct stream *client = exchange->client, *host = exchange->host;
    struct http_body *body = &exchange->request->body;
    int read = listens_to_client(exchange) ? stream_fill(client) : 0;
    if (read < 0 || (client->ended && client->tls && body->done))
        return fail_bare(ECANCELED);
    ssize_t used = 0;
    if (awaits_body(exchange)) {
        buf_resize(&exchange->content, 0);
        used = http_body_read(body, buf_text(&client->in), client->in.len, &exchange->content);
        TRY((int)used);
        if (!used && client->ended)
            return fail(EINVAL, "the body ended early");
        buf_consume(&client->in, used);
        http_put_content(&host->out, body->framing, &exchange->content, body->done);
    }
    int wrote = stream_flush(host);
    if (wrote < 0) {
        exchange->host_deaf = true;
        buf_resize(&host->out, host->sent = 0);
    }
    return read || used || wrote;
}

static int receive_reply(struct exchange *exchange)
{
    struct stream *client = exchange->client, *host = exchange->host;
    struct reply *reply = &exchange->reply;
    int moved = 0;
    if (!client->out.len) {
        int status = reply->status;
        moved = reply_advance(reply, exchange->request, &host->in, host->ended, &client->out);
        TRY(moved);
        if (reply->status != status)
            exchange->answered(exchange->context, reply->status);
        if (!moved && (moved = stream_fill(host)) < 0)
            return fail(EIO, "the connection to the host broke: %s", strerror(-moved));
    }
    int wrote = stream_flush(client);
    return wrote < 0 ? fail_bare(ECANCELED) : moved || wrote;
}

/* A host may think for as long as its client cares to wait. */
static int await_either(const struct exchange *exchange)
{
    const struct stream *client = exchange->client;
    bool stalled = awaits_body(exchange) && !exchange->reply.status;
    int r =
        stream_wait(client->stop, stream_needs(client, listens_to_client(exchange)),
                    stream_needs(exchange->host, !client->out.len),
                    stalled || client->ended ? clock_steady() + exchange->patience : NO_DEADLINE);
    if (r == -ETIMEDOUT && stalled)
        return fail(ETIME, "the request's body has stalled (wsfs.net.timeout)");
    return r < 0 ? fail_bare(ECANCELED) : 0;
}

int exchange_run(struct exchange *exchange)
{
    while (!exchange->reply.done || exchange->client->out.len) {
        int sent = send_body(exchange);
        TRY(sent);
        int received = receive_reply(exchange);
        TRY(received);
        if (!sent && !received)
            TRY(await_either(exchange));
    }
    return 0;
}

void exchange_drop(struct exchange *exchange)
{
    reply_drop(&exchange->reply);
    buf_drop(&exchange->content);
}
