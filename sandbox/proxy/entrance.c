#include "sandbox/proxy/entrance.h"

#include <linux/filter.h>
#include <linux/rtnetlink.h>
#include <netinet/tcp.h>

#include "sandbox/proxy/settings.h"
#include "sandbox/proxy/stream.h"
#include "util/error.h"
#include "util/text.h"

enum {
    PORT_DNS = 53,
    LOOPBACK_INTERFACE = 1,
};

struct address entrance_run_address(pid_t run)
{
    /* A process's number has 22 bits at most. */
    return ADDRESS_V4(127, 64 | run >> 16, run >> 8 & 0xff, run & 0xff);
}

static void plan(struct entrances *list, struct entrance entrance)
{
    VEC_EACH (other, list)
        if (entrance.port && other->kind == entrance.kind && other->port == entrance.port &&
            address_within(&other->address, &entrance.address, 128))
            return;
    entrance.fd = -1;
    VEC_PUSH(list, entrance);
}

static bool is_the_sandboxes_own(const struct endpoint *host)
{
    static const char *const own[] = { "localhost", "127.0.0.1", "::1", "0.0.0.0", "::" };
    for (size_t i = 0; i < COUNT(own); i++)
        if (text_equal(host->host, own[i]))
            return true;
    return false;
}

void entrances_plan(const struct proxy_policy *policy, const struct forwards *forwards,
                    const struct address *own, struct entrances *out)
{
    plan(out, (struct entrance){ ENTRANCE_PROXY, LOOPBACK_V4 });
    VEC_EACH (credential, &policy->credentials)
        if (credential->base_url_env)
            plan(out, (struct entrance){ ENTRANCE_BASE_URL, LOOPBACK_V4, 0, credential->bound });
    plan(out, (struct entrance){ ENTRANCE_GUEST });
    plan(out, (struct entrance){ ENTRANCE_RESOLVER, *own, PORT_DNS });
    plan(out, (struct entrance){ ENTRANCE_WATCH, *own, .is_optional = true });
    plan(out, (struct entrance){ ENTRANCE_NAMES, *own, PORT_HTTPS });
    plan(out, (struct entrance){ ENTRANCE_NAMES, *own, PORT_HTTP });
    VEC_EACH (rule, &policy->rules) {
        struct address address;
        if (is_the_sandboxes_own(&rule->host))
            continue;
        if (address_parse(rule->host.host, &address))
            plan(out, (struct entrance){ ENTRANCE_ADDRESS, address, rule->host.port, rule->host,
                                         .is_optional = true });
        else
            plan(out,
                 (struct entrance){ ENTRANCE_NAMES, *own, rule->host.port, .is_waiting = true });
    }
    VEC_EACH (forward, forwards) {
        plan(out,
             (struct entrance){ ENTRANCE_FORWARD, LOOPBACK_V4, forward->port, .forward = forward });
        if (forward->port)
            plan(out, (struct entrance){ ENTRANCE_FORWARD, LOOPBACK_V6, forward->port,
                                         .forward = forward, .is_optional = true });
    }
}

DEFINE_LIST_DROP(entrances, entrance, fd_drop(&entrance->fd))

bool entrance_is_file(const struct entrance *entrance)
{
    return entrance->kind == ENTRANCE_GUEST || (entrance->forward && entrance->forward->socket);
}

/* By a route. An address on the interface would make "localhost" lose one of its two families. */
static int make_local(const struct address *address)
{
    size_t len = address_is_v4(address) ? 4 : 16;
    struct {
        struct nlmsghdr head;
        struct rtmsg route;
        struct rtattr device_head;
        uint32_t device;
        struct rtattr address_head;
        uint8_t address[16];
    } request = {
        { sizeof request - 16 + len, RTM_NEWROUTE, NLM_F_REQUEST | NLM_F_CREATE | NLM_F_REPLACE },
        { len == 4 ? AF_INET : AF_INET6, .rtm_dst_len = 8 * len, .rtm_table = RT_TABLE_LOCAL,
          .rtm_protocol = RTPROT_STATIC, .rtm_scope = RT_SCOPE_HOST, .rtm_type = RTN_LOCAL },
        { RTA_LENGTH(sizeof(uint32_t)), RTA_OIF },
        LOOPBACK_INTERFACE,
        { RTA_LENGTH(len), RTA_DST },
    };
    memcpy(request.address, address->bytes + 16 - len, len);
    AUTO(fd) int fd = socket(AF_NETLINK, SOCK_RAW | SOCK_CLOEXEC, NETLINK_ROUTE);
    return fd < 0 || send(fd, &request, request.head.nlmsg_len, 0) < 0 ? fail_bare(errno) : 0;
}

/* Lets through only the packet that begins a connection. */
static int watch_for_connections(int fd)
{
    struct sock_filter steps[] = {
        BPF_STMT(BPF_LDX | BPF_B | BPF_MSH, 0),
        BPF_STMT(BPF_LD | BPF_B | BPF_IND, offsetof(struct tcphdr, th_flags)),
        BPF_JUMP(BPF_JMP | BPF_JEQ | BPF_K, TH_SYN, 0, 1),
        BPF_STMT(BPF_RET | BPF_K, UINT8_MAX),
        BPF_STMT(BPF_RET | BPF_K, 0),
    };
    struct sock_fprog filter = { COUNT(steps), steps };
    return setsockopt(fd, SOL_SOCKET, SO_ATTACH_FILTER, &filter, sizeof filter) < 0
               ? fail_bare(errno)
               : 0;
}

static int switch_on(int fd, int level, int option)
{
    return setsockopt(fd, level, option, &(int){ 1 }, sizeof(int)) < 0 ? fail_bare(errno) : 0;
}

static int socket_type(const struct entrance *entrance)
{
    return entrance->kind == ENTRANCE_RESOLVER ? SOCK_DGRAM
           : entrance->kind == ENTRANCE_WATCH  ? SOCK_RAW
                                               : SOCK_STREAM;
}

int entrance_bind(struct entrance *entrance)
{
    struct socket_address at = address_with_port(&entrance->address, entrance->port);
    if (bind(entrance->fd, &at.any, at.len) < 0 ||
        (socket_type(entrance) == SOCK_STREAM && listen(entrance->fd, SOMAXCONN) < 0))
        return fail_bare(errno);
    entrance->is_waiting = false;
    if (entrance->kind != ENTRANCE_PROXY && entrance->kind != ENTRANCE_BASE_URL)
        return 0;
    int port = socket_port(entrance->fd);
    entrance->port = MAX(port, 0);
    return MIN(port, 0);
}

static int set_up(struct entrance *entrance)
{
    int fd = entrance->fd;
    if (entrance->kind == ENTRANCE_WATCH)
        TRY(watch_for_connections(fd));
    if (entrance->port)
        TRY(switch_on(fd, SOL_SOCKET, SO_REUSEADDR));
    /* Each run that has the same one listens, so that it is there until the last has ended. */
    if (entrance->kind == ENTRANCE_FORWARD || entrance->kind == ENTRANCE_ADDRESS)
        TRY(switch_on(fd, SOL_SOCKET, SO_REUSEPORT));
    if (!address_is_loopback(&entrance->address)) {
        TRY(make_local(&entrance->address));
        TRY(switch_on(fd, IPPROTO_IP, IP_FREEBIND));
    }
    return entrance->is_waiting ? 0 : entrance_bind(entrance);
}

int entrance_open(struct entrance *entrance)
{
    int type = socket_type(entrance);
    entrance->fd = socket(address_is_v4(&entrance->address) ? AF_INET : AF_INET6,
                          type | SOCK_CLOEXEC | SOCK_NONBLOCK, type == SOCK_RAW ? IPPROTO_TCP : 0);
    int r = entrance->fd < 0 ? fail_bare(errno) : set_up(entrance);
    if (r >= 0)
        return 0;
    fd_drop(&(int){ fd_take(&entrance->fd) });
    if (entrance->is_optional)
        return 0;
    if (entrance->forward && r == -EADDRINUSE)
        return fail(r, "cannot forward port %u: a program in the workspace already listens there",
                    entrance->port);
    return fail_cause(r, "cannot listen in the workspace's network");
}
