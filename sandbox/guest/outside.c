#include "sandbox/guest/outside.h"

#include <sys/socket.h>

#include "sandbox/guest/paths.h"
#include "util/error.h"
#include "util/frame.h"
#include "util/io.h"
#include "util/text.h"

static int exchange(const struct buf *request, struct buf *reply)
{
    AUTO(fd) int dir = open(getenv(SANDBOX_OWN_VARIABLE) ?: SANDBOX_OWN, O_PATH | O_CLOEXEC);
    AUTO(fd) int fd = dir < 0 ? fail_bare(errno) : io_connect(dir, path_name(SANDBOX_SOCKET));
    TRY(fd);
    TRY(socket_send(fd, request->data, request->len, NULL, 0));
    if (shutdown(fd, SHUT_WR) < 0)
        return fail_bare(errno);
    return io_read_all(fd, OUTSIDE_MESSAGE_MAX, reply);
}

int outside_ask(const struct buf *request, struct buf *reply, struct wire *fields)
{
    int r = request->len > OUTSIDE_MESSAGE_MAX ? fail_bare(EMSGSIZE) : exchange(request, reply);
    if (r < 0)
        return fail_cause(r, "cannot ask the run that this sandbox belongs to");
    *fields = wire_from(reply->data, reply->len);
    int code = (int)wire_get(fields);
    if (fields->bad)
        return fail(EPROTO, "the run that this sandbox belongs to gave no answer");
    return code ? fail(code, "%s", wire_get_text(fields)) : 0;
}
