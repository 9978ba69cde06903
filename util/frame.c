#include "util/frame.h"

#include <endian.h>
#include <sys/socket.h>

#include "util/error.h"

enum {
    HEADER = sizeof(uint32_t),
    PIECE_MIN = 16 << 10,
    PIECE_MAX = 4 << 20,
    ROOM_KEPT = 2 * PIECE_MAX,
};

union control {
    struct cmsghdr first;
    char bytes[CMSG_SPACE(ENCLOSED_FDS_MAX * sizeof(int)) + CMSG_SPACE(sizeof(struct ucred))];
};

int socket_send(int socket, const void *data, size_t len, const int *fds, size_t fd_count)
{
    size_t size = fd_count * sizeof *fds;
    union control control = { .bytes = "" };
    struct iovec rest = { (void *)data, len };
    struct msghdr out = { .msg_iov = &rest, .msg_iovlen = 1, .msg_control = &control };
    if (fd_count) {
        out.msg_controllen = CMSG_SPACE(size);
        control.first = (struct cmsghdr){ CMSG_LEN(size), SOL_SOCKET, SCM_RIGHTS };
        memcpy(control.bytes + CMSG_LEN(0), fds, size);
    }
    for (; rest.iov_len; out.msg_controllen = 0) {
        ssize_t n = TEMP_FAILURE_RETRY(sendmsg(socket, &out, MSG_NOSIGNAL));
        if (n < 0)
            return fail_bare(errno);
        rest = (struct iovec){ (char *)rest.iov_base + n, rest.iov_len - n };
    }
    return 0;
}

static int take_enclosures(struct msghdr *in, struct enclosures *out)
{
    for (struct cmsghdr *part = CMSG_FIRSTHDR(in); part; part = CMSG_NXTHDR(in, part)) {
        if (part->cmsg_type == SCM_CREDENTIALS)
            memcpy(&out->sender, CMSG_DATA(part) + offsetof(struct ucred, pid), sizeof(pid_t));
        for (size_t i = 0;
             part->cmsg_type == SCM_RIGHTS && CMSG_LEN(i * sizeof(int)) < part->cmsg_len; i++) {
            AUTO(fd) int fd = -1;
            memcpy(&fd, CMSG_DATA(part) + i * sizeof fd, sizeof fd);
            if (out->fd_count < ENCLOSED_FDS_MAX)
                out->fds[out->fd_count++] = fd_take(&fd);
        }
    }
    return in->msg_flags & MSG_CTRUNC ? fail_bare(EMFILE) : 0;
}

/* Memory grows with what has arrived, not with what a header claims. */
int socket_receive(int socket, struct buf *bytes, size_t len, struct enclosures *enclosed)
{
    while (bytes->len < len) {
        size_t room = MAX(MIN(len - bytes->len, PIECE_MAX), enclosed ? 0 : PIECE_MIN);
        union control control;
        struct msghdr in = { .msg_iov = &(struct iovec){ buf_reserve(bytes, room), room },
                             .msg_iovlen = 1,
                             .msg_control = &control,
                             .msg_controllen = enclosed ? sizeof control : 0 };
        ssize_t n = TEMP_FAILURE_RETRY(recvmsg(socket, &in, MSG_CMSG_CLOEXEC));
        if (n <= 0)
            return n ? fail_bare(errno) : fail_bare(ECONNRESET);
        buf_resize(bytes, bytes->len + n);
        TRY(enclosed ? take_enclosures(&in, enclosed) : 0);
    }
    return 0;
}

void frame_begin(struct buf *frame, unsigned kind)
{
    if (frame->room > ROOM_KEPT)
        buf_drop(frame);
    frame->len = 0;
    buf_add(frame, &(uint32_t){ 0 }, HEADER);
    wire_put(frame, kind);
}

int frame_send(int socket, struct buf *frame)
{
    memcpy(frame->data, &(uint32_t){ htole32(frame->len - HEADER) }, HEADER);
    return socket_send(socket, frame->data, frame->len, NULL, 0);
}

int frame_receive(int socket, struct inbox *inbox, size_t limit, struct wire *out)
{
    struct buf *bytes = &inbox->bytes;
    if (inbox->used == bytes->len && bytes->room > ROOM_KEPT)
        buf_drop(bytes);
    else if (inbox->used)
        buf_consume(bytes, inbox->used);
    inbox->used = 0;
    uint32_t len;
    TRY(socket_receive(socket, bytes, HEADER, NULL));
    memcpy(&len, bytes->data, HEADER);
    len = le32toh(len);
    if (len > limit)
        return fail_bare(EMSGSIZE);
    TRY(socket_receive(socket, bytes, HEADER + (size_t)len, NULL));
    inbox->used = HEADER + (size_t)len;
    *out = wire_from(bytes->data + HEADER, len);
    return 0;
}
