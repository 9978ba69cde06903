/* By sock_diag. Reading /proc/net/tcp takes milliseconds, however few sockets there are. */
#include "cli/setup/listeners.h"

#include <linux/inet_diag.h>
#include <linux/netlink.h>
#include <linux/sock_diag.h>
#include <netinet/in.h>
#include <netinet/tcp.h>
#include <sys/socket.h>

static bool serves_loopback(const struct inet_diag_msg *socket)
{
    const uint32_t *words = socket->id.idiag_src;
    bool six = socket->idiag_family == AF_INET6;
    uint32_t last = ntohl(words[six ? 3 : 0]);
    if (six && (words[0] || words[1] || ntohl(words[2]) != UINT16_MAX))
        return !words[0] && !words[1] && !words[2] && last <= 1;
    return !last || last >> 24 == IN_LOOPBACKNET;
}

static void read_family(struct listeners *listeners, uint8_t family)
{
    struct {
        struct nlmsghdr head;
        struct inet_diag_req_v2 body;
    } request = { { sizeof request, SOCK_DIAG_BY_FAMILY, NLM_F_REQUEST | NLM_F_DUMP },
                  { family, IPPROTO_TCP, .idiag_states = 1 << TCP_LISTEN } };
    AUTO(fd) int fd = socket(AF_NETLINK, SOCK_RAW | SOCK_CLOEXEC, NETLINK_SOCK_DIAG);
    if (fd < 0 || send(fd, &request, sizeof request, 0) < 0)
        return;
    union {
        struct nlmsghdr first;
        char bytes[8192];
    } reply;
    for (ssize_t left; (left = recv(fd, &reply, sizeof reply, 0)) > 0;) {
        for (struct nlmsghdr *head = &reply.first; NLMSG_OK(head, left);
             head = NLMSG_NEXT(head, left)) {
            if (head->nlmsg_type != SOCK_DIAG_BY_FAMILY)
                return;
            const struct inet_diag_msg *found = NLMSG_DATA(head);
            if (serves_loopback(found))
                VEC_PUSH(listeners, ntohs(found->id.idiag_sport));
        }
    }
}

bool listeners_have(struct listeners *listeners, uint16_t port)
{
    if (!listeners->is_read) {
        read_family(listeners, AF_INET);
        read_family(listeners, AF_INET6);
        listeners->is_read = true;
    }
    VEC_EACH (listener, listeners)
        if (*listener == port)
            return true;
    return false;
}
