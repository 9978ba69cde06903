#include "sandbox/proxy/closed_port.h"

#include <stdio.h>
#include <sys/socket.h>
#include <sys/un.h>

#include "util/error.h"

/* `join` is bind or connect. */
static int open_name(uint16_t port, __typeof__(bind) join)
{
    struct sockaddr_un name = { AF_UNIX };
    int len = snprintf(name.sun_path + 1, sizeof name.sun_path - 1, "wsfs/closed-port/%u", port);
    AUTO(fd) int fd = socket(AF_UNIX, SOCK_DGRAM | SOCK_CLOEXEC, 0);
    if (fd < 0 || join(fd, (struct sockaddr *)&name, sizeof name.sun_family + 1 + len) < 0)
        return fail_bare(errno);
    return fd_take(&fd);
}

int closed_port_claim(uint16_t port)
{
    int fd = open_name(port, bind);
    return fd < 0 ? fail_cause(fd, "cannot close port %u to sandboxes", port) : fd;
}

/* The kernel takes 0.0.0.0 for loopback. */
static bool leads_to_loopback(const struct address *address)
{
    return address_is_loopback(address) || address_within(address, &ADDRESS_V4(0, 0, 0, 0), 128);
}

int closed_port_check(const struct addresses *list, uint16_t port)
{
    bool is_local = false;
    for (size_t i = 0; i < list->count; i++)
        is_local |= leads_to_loopback(&list->items[i]);
    AUTO(fd) int fd = is_local ? open_name(port, connect) : -1;
    if (!is_local || fd == -ECONNREFUSED)
        return 0;
    return fd < 0 ? fail_cause(fd, "cannot tell whether port %u is closed to sandboxes", port)
                  : fail(EPERM, "port %u is that of 'wsfs ui', which no sandbox may reach", port);
}
