#include "sandbox/guest/channel.h"

#include <sys/socket.h>

#include "util/error.h"

/* It never changes: the program on disk may be another version, and must be able to say so. */
struct header {
    uint32_t type;
    int32_t value;
    uint32_t len;
};

int channel_pair(int ends[2])
{
    if (socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends) < 0)
        return fail_cause(errno, "cannot make a pair of sockets");
    if (setsockopt(ends[0], SOL_SOCKET, SO_PASSCRED, &(int){ 1 }, sizeof(int)) == 0)
        return 0;
    int r = fail_cause(errno, "cannot set up a pair of sockets");
    close(fd_take(&ends[0]));
    close(fd_take(&ends[1]));
    return r;
}

int channel_send(int channel, const struct message *message)
{
    if (message->body.len > MESSAGE_BODY_MAX)
        return fail(E2BIG, "the command and its environment are too large");
    struct header header = { message->type, message->value, message->body.len };
    int r = socket_send(channel, &header, sizeof header, message->fds, message->fd_count);
    if (r >= 0)
        r = socket_send(channel, message->body.data, message->body.len, NULL, 0);
    return r == -ECONNRESET ? fail_bare(EPIPE) : r;
}

int channel_tell(int channel, enum message_type type, int value)
{
    return channel_send(channel, &(struct message){ .type = type, .value = value });
}

void channel_fail(int channel, int code)
{
    AUTO(message) struct message message = { .type = MESSAGE_FAILED, .value = code };
    buf_puts(&message.body, error_text(code));
    channel_send(channel, &message);
}

void channel_exit(int channel, int r)
{
    if (r < 0)
        channel_fail(channel, r);
    _exit(r < 0 ? EXIT_FAILURE : EXIT_SUCCESS);
}

int channel_receive(int channel, struct message *out)
{
    AUTO(buf) struct buf head = { 0 };
    struct enclosures enclosed = { 0 };
    struct header header = { 0 };
    int r = socket_receive(channel, &head, sizeof header, &enclosed);
    if (r >= 0) {
        memcpy(&header, head.data, sizeof header);
        buf_resize(&out->body, 0);
        r = header.len > MESSAGE_BODY_MAX
                ? fail_bare(EPROTO)
                : socket_receive(channel, &out->body, header.len, &enclosed);
    }
    memcpy(out->fds, enclosed.fds, enclosed.fd_count * sizeof(int));
    out->fd_count = enclosed.fd_count;
    out->sender = enclosed.sender;
    TRY(r == -ECONNRESET ? fail_bare(EPIPE) : r);
    out->type = header.type;
    out->value = header.value;
    return out->type == MESSAGE_FAILED ? fail(out->value, "%s", buf_text(&out->body)) : 0;
}

int channel_expect(int channel, enum message_type type, struct message *out)
{
    TRY(channel_receive(channel, out));
    return out->type == type ? 0 : fail_bare(EPROTO);
}

void message_drop(struct message *message)
{
    for (size_t i = 0; i < message->fd_count; i++)
        fd_drop(&message->fds[i]);
    buf_drop(&message->body);
}
