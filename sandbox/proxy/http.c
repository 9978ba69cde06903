#include "sandbox/proxy/http.h"

#include <inttypes.h>

#include "secrets/rules/words.h"
#include "util/error.h"
#include "util/text.h"

enum {
    METHOD_LIMIT = 32,
    CHUNK_LINE_LIMIT = 4096,
};

enum {
    AT_SIZE,
    IN_CHUNK,
    AFTER_CHUNK,
    IN_TRAILERS,
};

bool http_is_token(const char *text)
{
    return *text && !text[strspn(text, ALNUM "-!#$%&'*+.^_`|~")];
}

bool http_is_value(const char *text, size_t len)
{
    for (size_t i = 0; i < len; i++)
        if (((uint8_t)text[i] < ' ' && text[i] != '\t') || text[i] == 0x7f)
            return false;
    return true;
}

static int parse_version(const char *text, struct http_head *head)
{
    head->old = text_equal(text, "HTTP/1.0");
    if (!head->old && !text_equal(text, "HTTP/1.1"))
        return fail(EINVAL, "the protocol is not HTTP/1.1 or HTTP/1.0");
    return 0;
}

static int parse_request_line(char *line, struct http_head *head)
{
    const char *method = strsep(&line, " "), *target = strsep(&line, " ");
    if (!line || !*method || !*target)
        return fail(EINVAL, "the first line is not METHOD TARGET HTTP/1.1");
    if (strlen(method) > METHOD_LIMIT || method[strspn(method, UPPER "-_")])
        return fail(EINVAL, "the method is not a word in capitals");
    for (const char *at = target; *at; at++)
        if ((uint8_t)*at <= ' ' || (uint8_t)*at > '~' || *at == '#')
            return fail(EINVAL, "the target holds a character that must be escaped");
    head->method = method;
    head->target = target;
    return parse_version(line, head);
}

static int parse_status_line(char *line, struct http_head *head)
{
    TRY(parse_version(strsep(&line, " "), head));
    const char *status = strsep(&line, " ");
    if (!status || strlen(status) != 3 || strspn(status, DIGITS) != 3 || *status == '0')
        return fail(EINVAL, "the status is not three digits");
    head->status = (int)strtol(status, NULL, 10);
    head->phrase = line ? line : "";
    return 0;
}

static int parse_field(char *line, struct http_head *head)
{
    const char *name = strsep(&line, ":");
    if (!line || !http_is_token(name))
        return fail(EINVAL, "a header is not NAME: VALUE on one line");
    if (head->fields.count == HTTP_FIELD_LIMIT)
        return fail(EMSGSIZE, "there are more than %d headers", HTTP_FIELD_LIMIT);
    line += strspn(line, " \t");
    for (char *end = line + strlen(line); end > line && (end[-1] == ' ' || end[-1] == '\t');)
        *--end = '\0';
    VEC_PUSH(&head->fields, (struct http_field){ name, line });
    return 0;
}

/* The length up to the blank line, or else that of the first line if it is whole, or 0. */
static size_t measure_head(const char *data, size_t len, bool *whole)
{
    size_t first = 0;
    for (const char *at = data, *end; (end = memchr(at, '\n', data + len - at)); at = end + 1) {
        *whole = end == at || (end == at + 1 && *at == '\r');
        if (*whole)
            return end + 1 - data;
        first = first ? first : (size_t)(end + 1 - data);
    }
    return first;
}

/* A bad first line is refused as soon as it is there: no blank line need follow what is not HTTP.
 */
static ssize_t parse_head(const char *data, size_t len, bool request, struct http_head *out)
{
    http_head_drop(out);
    bool whole = false;
    size_t size = measure_head(data, MIN(len, HTTP_HEAD_LIMIT), &whole);
    out->text = xmemdup(data, size);
    for (char *line = out->text, *end; line < out->text + size; line = end + 1) {
        end = rawmemchr(line, '\n');
        bool returned = end > line && end[-1] == '\r';
        if (request && !returned)
            return fail(EINVAL, "a line does not end with CR LF");
        if (!http_is_value(line, end - returned - line))
            return fail(EINVAL, "a line holds a control character");
        end[-returned] = '\0';
        if (line == out->text)
            TRY(request ? parse_request_line(line, out) : parse_status_line(line, out));
        else if (*line)
            TRY(parse_field(line, out));
    }
    if (!whole && len >= HTTP_HEAD_LIMIT)
        return fail(size ? EMSGSIZE : ENAMETOOLONG, "the head is larger than %d KiB",
                    HTTP_HEAD_LIMIT >> 10);
    return whole ? (ssize_t)size : 0;
}

ssize_t http_parse_request(const char *data, size_t len, struct http_head *out)
{
    /* Some clients follow a body with a line end that belongs to nothing. */
    size_t skip = len >= 2 && memcmp(data, "\r\n", 2) == 0 ? 2 : 0;
    if (len > skip && data[skip] != '\r' && (data[skip] < 'A' || data[skip] > 'Z'))
        return fail(EINVAL, "this is not an HTTP request");
    ssize_t size = parse_head(data + skip, len - skip, true, out);
    return size > 0 ? size + (ssize_t)skip : size;
}

ssize_t http_parse_response(const char *data, size_t len, struct http_head *out)
{
    return parse_head(data, len, false, out);
}

void http_head_drop(struct http_head *head)
{
    free(head->text);
    free(head->fields.items);
    memset(head, 0, sizeof *head);
}

bool http_name_in(const char *name, const char *const *names)
{
    while (*names && strcasecmp(name, *names) != 0)
        names++;
    return *names;
}

const char *http_get(const struct http_head *head, const char *name)
{
    VEC_EACH (field, &head->fields)
        if (strcasecmp(field->name, name) == 0)
            return field->value;
    return NULL;
}

size_t http_count(const struct http_head *head, const char *name)
{
    size_t count = 0;
    VEC_EACH (field, &head->fields)
        count += strcasecmp(field->name, name) == 0;
    return count;
}

bool http_lists(const struct http_head *head, const char *name, const char *word)
{
    VEC_EACH (field, &head->fields) {
        if (strcasecmp(field->name, name) != 0)
            continue;
        for (const char *at = field->value; *at; at += strspn(at, ", \t")) {
            size_t len = strcspn(at, ", \t");
            if (len == strlen(word) && strncasecmp(at, word, len) == 0)
                return true;
            at += len;
        }
    }
    return false;
}

bool http_is_hop_field(const struct http_head *head, const char *name)
{
    static const char *const always[] = {
        "Connection",          "Content-Length",   "Keep-Alive", "Proxy-Authenticate",
        "Proxy-Authorization", "Proxy-Connection", "TE",         "Trailer",
        "Transfer-Encoding",   "Upgrade",          NULL,
    };
    return http_name_in(name, always) || http_lists(head, "Connection", name);
}

bool http_keeps_alive(const struct http_head *head)
{
    return !head->old && !http_lists(head, "Connection", "close");
}

/* A message may repeat its length (RFC 9112, 6.3), in more fields or in a list. */
static int read_length(const struct http_head *head, uint64_t *out)
{
    bool known = false;
    VEC_EACH (field, &head->fields) {
        for (const char *at = field->value; strcasecmp(field->name, "Content-Length") == 0; at++) {
            at += strspn(at, " \t");
            size_t digits = strspn(at, DIGITS);
            uint64_t length = strtoull(at, NULL, 10);
            at += digits + strspn(at + digits, " \t");
            if (!digits || digits > 18 || (*at && *at != ','))
                return fail(EINVAL, "Content-Length is not a number");
            if (known && length != *out)
                return fail(EINVAL, "the body has two lengths (Content-Length)");
            *out = length;
            known = true;
            if (!*at)
                break;
        }
    }
    return 0;
}

int http_body_start(const struct http_head *head, enum http_framing otherwise,
                    struct http_body *out)
{
    const char *coding = http_get(head, "Transfer-Encoding");
    const char *length = http_get(head, "Content-Length");
    *out = (struct http_body){ .framing = otherwise, .done = otherwise == HTTP_NO_BODY };
    /* Some servers send both, and clients then go by the chunks. */
    if (head->status && coding)
        length = NULL;
    if (http_count(head, "Transfer-Encoding") + (length != NULL) > 1)
        return fail(EINVAL, "the body's length is given twice (Content-Length, Transfer-Encoding)");
    if (coding && (head->old || strcasecmp(coding, "chunked") != 0))
        return fail(EINVAL, "the only Transfer-Encoding is chunked, in HTTP/1.1");
    if (length)
        TRY(read_length(head, &out->left));
    if (coding || length) {
        out->framing = coding ? HTTP_CHUNKED : HTTP_SIZED;
        out->done = length && !out->left;
    }
    return 0;
}

/* `line` is followed by CR LF. */
static int read_chunk_line(struct http_body *body, const char *line, size_t len)
{
    if (!http_is_value(line, len) || (body->place == AFTER_CHUNK && len))
        return fail(EINVAL, "a chunk is malformed");
    if (body->place == AFTER_CHUNK) {
        body->place = AT_SIZE;
    } else if (body->place == IN_TRAILERS) {
        body->done = !len;
        if (++body->trailers > HTTP_FIELD_LIMIT)
            return fail(EINVAL, "there are too many trailers");
    } else {
        size_t digits = strspn(line, DIGITS "abcdefABCDEF");
        char next = line[digits + strspn(line + digits, " \t")];
        if (!digits || digits > 16 || (next != '\r' && next != ';'))
            return fail(EINVAL, "a chunk's size is not a hexadecimal number");
        body->left = strtoull(line, NULL, 16);
        body->place = body->left ? IN_CHUNK : IN_TRAILERS;
    }
    return 0;
}

ssize_t http_body_read(struct http_body *body, const char *data, size_t len, struct buf *out)
{
    if (body->framing == HTTP_UNTIL_CLOSE) {
        buf_add(out, data, len);
        return (ssize_t)len;
    }
    size_t used = 0;
    while (used < len && !body->done) {
        const char *at = data + used;
        if (body->framing == HTTP_SIZED || body->place == IN_CHUNK) {
            size_t piece = MIN(len - used, body->left);
            buf_add(out, at, piece);
            used += piece;
            body->left -= piece;
            body->done = body->framing == HTTP_SIZED && !body->left;
            body->place = body->left ? IN_CHUNK : AFTER_CHUNK;
            continue;
        }
        const char *end = memchr(at, '\n', MIN(len - used, CHUNK_LINE_LIMIT));
        if (!end && len - used < CHUNK_LINE_LIMIT)
            break;
        if (!end || end == at || end[-1] != '\r')
            return fail(EINVAL, "a chunk's line is too long or does not end with CR LF");
        TRY(read_chunk_line(body, at, end - 1 - at));
        used = end + 1 - data;
    }
    return (ssize_t)used;
}

void http_put_framing(struct buf *out, enum http_framing framing, uint64_t size)
{
    if (framing == HTTP_SIZED)
        buf_printf(out, "Content-Length: %" PRIu64 "\r\n", size);
    else if (framing == HTTP_CHUNKED)
        buf_puts(out, "Transfer-Encoding: chunked\r\n");
}

void http_put_content(struct buf *out, enum http_framing framing, const struct buf *content,
                      bool last)
{
    bool chunk = framing == HTTP_CHUNKED && content->len;
    if (chunk)
        buf_printf(out, "%zx\r\n", content->len);
    buf_add(out, buf_text(content), content->len);
    if (chunk)
        buf_puts(out, "\r\n");
    if (framing == HTTP_CHUNKED && last)
        buf_puts(out, "0\r\n\r\n");
}
