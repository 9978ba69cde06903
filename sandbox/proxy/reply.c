#include "sandbox/proxy/reply.h"

#include <zlib.h>

#include "util/error.h"
#include "util/text.h"

enum {
    INFLATED_PIECE = 64 << 10,
    GZIP_OR_ZLIB = MAX_WBITS + 32,
};

static bool is_encoded(const struct http_head *head)
{
    VEC_EACH (field, &head->fields)
        if (strcasecmp(field->name, "Content-Encoding") == 0 && *field->value &&
            strcasecmp(field->value, "identity") != 0)
            return true;
    return false;
}

static int start_decoding(struct reply *reply, const struct http_head *head)
{
    static const char *const known[] = { "gzip", "x-gzip", "deflate", NULL };
    if (http_count(head, "Content-Encoding") != 1 ||
        !http_name_in(http_get(head, "Content-Encoding"), known))
        return fail(EIO, "it is compressed in a way that hides a credential");
    reply->inflater = xcalloc(1, sizeof *reply->inflater);
    return inflateInit2(reply->inflater, GZIP_OR_ZLIB) == Z_OK ? 0 : fail_bare(ENOMEM);
}

static bool is_passed_on(const struct reply *reply, const struct request *request,
                         const struct http_head *head, const char *name)
{
    /* Without a body, this tells the size that one would have. */
    if (strcasecmp(name, "Content-Length") == 0)
        return reply->framing == HTTP_NO_BODY;
    return !http_is_hop_field(head, name) && strcasecmp(name, "Alt-Svc") != 0 &&
           !(request->guarded && strcasecmp(name, "Accept-Ranges") == 0) &&
           !(reply->inflater && strcasecmp(name, "Content-Encoding") == 0);
}

static void put_head(const struct reply *reply, struct request *request,
                     const struct http_head *head, struct buf *out)
{
    AUTO(buf) struct buf text = { 0 };
    buf_printf(&text, "%s\r\n", head->phrase);
    VEC_EACH (field, &head->fields)
        if (is_passed_on(reply, request, head, field->name))
            buf_printf(&text, "%s: %s\r\n", field->name, field->value);
    buf_printf(out, "HTTP/1.1 %d ", head->status);
    scrub_feed(&request->scrub, text.data, text.len, true, out);
    http_put_framing(out, reply->framing, reply->body.left);
    if (head->status == 101)
        buf_puts(out, "Connection: Upgrade\r\nUpgrade: websocket\r\n");
    else if (!reply->client_stays)
        buf_puts(out, "Connection: close\r\n");
    buf_puts(out, "\r\n");
}

static int plan_body(struct reply *reply, struct request *request, const struct http_head *head)
{
    reply->body = (struct http_body){ .done = true };
    if (text_equal(request->head.method, "HEAD") || head->status == 101 || head->status == 204 ||
        head->status == 304)
        return 0;
    TRY(http_body_start(head, HTTP_UNTIL_CLOSE, &reply->body));
    bool encoded = is_encoded(head) && !reply->body.done;
    if (encoded && request->guarded)
        TRY(start_decoding(reply, head));
    if (request->scrub.pairs.count && (request->guarded || (!encoded && head->status != 206)))
        reply->scrub = &request->scrub;
    bool same_size = !reply->inflater && (!reply->scrub || scrub_keeps_length(reply->scrub));
    if (reply->body.framing == HTTP_SIZED && (same_size || reply->body.done))
        reply->framing = HTTP_SIZED;
    else
        reply->framing = request->head.old ? HTTP_UNTIL_CLOSE : HTTP_CHUNKED;
    return 0;
}

static int take_head(struct reply *reply, struct request *request, struct buf *in, bool ended,
                     struct buf *out)
{
    AUTO(http_head) struct http_head head = { 0 };
    ssize_t size = http_parse_response(buf_text(in), in->len, &head);
    if (size <= 0)
        return size == 0 && ended ? fail(EIO, "the connection ended first") : (int)size;
    buf_consume(in, size);
    if (head.status == 101 && !request->websocket)
        return fail(EIO, "it changes protocols unasked");
    if (head.status < 200 && head.status != 101)
        return 1;
    TRY(plan_body(reply, request, &head));
    reply->status = head.status;
    reply->done = reply->body.done;
    reply->client_stays = http_keeps_alive(&request->head) && request->body.done;
    reply->host_stays = http_keeps_alive(&head) && reply->body.framing != HTTP_UNTIL_CLOSE;
    put_head(reply, request, &head, out);
    return 1;
}

/* One bounded piece at a time, however well the rest is compressed. */
static int decode(struct reply *reply)
{
    z_stream *z = reply->inflater;
    if (!reply->inflating && !reply->content.len)
        return 0;
    z->next_in = (Bytef *)reply->content.data;
    z->avail_in = reply->content.len;
    z->next_out = (Bytef *)buf_reserve(&reply->plain, INFLATED_PIECE);
    z->avail_out = INFLATED_PIECE;
    int result = inflate(z, Z_SYNC_FLUSH);
    size_t used = reply->content.len - z->avail_in;
    buf_consume(&reply->content, used);
    buf_resize(&reply->plain, INFLATED_PIECE - z->avail_out);
    reply->inflating = result != Z_STREAM_END;
    if (result == Z_STREAM_END)
        result = inflateReset(z);
    if (result != Z_OK && result != Z_BUF_ERROR)
        return fail(EIO, "its compression is damaged");
    return used || reply->plain.len;
}

static void put_content(struct reply *reply, struct buf *content, struct buf *out)
{
    const struct buf *piece = content;
    if (reply->scrub) {
        buf_resize(&reply->piece, 0);
        scrub_feed(reply->scrub, buf_text(content), content->len, reply->done, &reply->piece);
        piece = &reply->piece;
    }
    http_put_content(out, reply->framing, piece, reply->done);
    buf_resize(content, 0);
}

static int take_body(struct reply *reply, struct buf *in, bool ended, struct buf *out)
{
    ssize_t used = 0;
    if (!reply->content.len && !reply->body.done)
        used = http_body_read(&reply->body, buf_text(in), in->len, &reply->content);
    TRY((int)used);
    buf_consume(in, used);
    int decoded = reply->inflater ? decode(reply) : 0;
    TRY(decoded);
    if (!used && !decoded) {
        if (!ended && !reply->body.done)
            return 0;
        if (reply->inflating || (!reply->body.done && reply->body.framing != HTTP_UNTIL_CLOSE))
            return fail(EIO, "it was cut short");
        reply->done = true;
    }
    reply->done = reply->done || (reply->body.done && !reply->inflater);
    put_content(reply, reply->inflater ? &reply->plain : &reply->content, out);
    return 1;
}

int reply_advance(struct reply *reply, struct request *request, struct buf *in, bool ended,
                  struct buf *out)
{
    if (reply->done)
        return 0;
    int r = reply->status ? take_body(reply, in, ended, out)
                          : take_head(reply, request, in, ended, out);
    return r < 0 ? fail(EIO, "the host's reply is unusable: %s", error_text(r)) : r;
}

void reply_drop(struct reply *reply)
{
    if (reply->inflater)
        inflateEnd(reply->inflater);
    free(reply->inflater);
    buf_drop(&reply->content);
    buf_drop(&reply->plain);
    buf_drop(&reply->piece);
}
