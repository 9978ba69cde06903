#include "sandbox/proxy/names.h"

#include <limits.h>
#include <netinet/ip.h>
#include <netinet/tcp.h>

#include "sandbox/proxy/dns.h"
#include "util/error.h"
#include "util/io.h"
#include "util/text.h"

enum {
    QUERY_MAX = 1500,
    REPORTED_MAX = 4096,
    HOSTS_LIMIT = 16 << 20,
};

/* A client asks for each family, and again after a failure. */
static void report_once(struct names *names, struct proxy_event event)
{
    if (map_has(&names->reported, event.host))
        return;
    if (names->reported.count == REPORTED_MAX) {
        map_drop(&names->reported);
        names->reported = (struct map){ 0 };
    }
    map_put(&names->reported, event.host, NULL);
    service_report(names->service, &event);
}

static void open_ports_of(struct names *names, struct endpoint host)
{
    const struct proxy_spec *spec = &names->service->spec;
    VEC_EACH (entrance, spec->entrances) {
        host.port = entrance->port;
        if (entrance->is_waiting && rules_reach(&spec->policy->rules, &host) != REACH_NONE &&
            entrance_bind(entrance) < 0)
            report_once(names, (struct proxy_event){
                                   PROXY_FAILED, 0, "DNS", endpoint_show(&host, 0).text, "", "",
                                   "a server in the sandbox has this port on every "
                                   "address, so only $https_proxy leads there" });
    }
}

static void refuse(struct names *names, const char *name)
{
    AUTO(mem)
    char *reason = xformat(
        "no rule allows this name; add --allow-host '%s', or that rule to wsfs.net.allow", name);
    report_once(names, (struct proxy_event){ PROXY_REFUSED, 0, "DNS", name, "", "", reason });
}

/* Returns whether the name has an address. */
static bool look_up(struct names *names, const char *name, struct address *own)
{
    const struct rules *rules = &names->service->spec.policy->rules;
    struct endpoint host;
    /* Programs ask for the names of their own addresses, and mean to reach nothing. */
    if (!*name || text_ends(name, ".arpa"))
        return false;
    if (endpoint_parse(name, strlen(name), PORT_HTTPS, &host) < 0) {
        report_once(names, (struct proxy_event){ PROXY_REFUSED, 0, "DNS", name, "", "",
                                                 error_text(-EINVAL) });
        return false;
    }
    if (text_equal(host.host, "localhost") ||
        (text_ends(host.host, ".localhost") && !rules_cover_name(rules, &host, false))) {
        *own = LOOPBACK_V4;
        return true;
    }
    if (!rules_cover_name(rules, &host, true)) {
        refuse(names, host.host);
        return false;
    }
    names->latest = host;
    open_ports_of(names, host);
    return true;
}

void names_answer(struct names *names, const struct entrance *resolver)
{
    uint8_t query[QUERY_MAX];
    struct socket_address client = { .len = sizeof client.six };
    ssize_t len = recvfrom(resolver->fd, query, sizeof query, 0, &client.any, &client.len);
    struct dns_question question;
    if (len < 0 || !dns_parse(query, len, &question))
        return;
    struct address address = resolver->address;
    AUTO(buf) struct buf answer = { 0 };
    dns_answer(query, &question, look_up(names, question.name, &address) ? &address : NULL,
               &answer);
    sendto(resolver->fd, answer.data, answer.len, 0, &client.any, client.len);
}

void names_note_connection(struct names *names, const struct entrance *watch)
{
    struct {
        struct iphdr ip;
        struct tcphdr tcp;
    } packet;
    if (recv(watch->fd, &packet, sizeof packet, 0) != sizeof packet ||
        packet.ip.ihl * sizeof(uint32_t) != sizeof packet.ip || !names->latest.port)
        return;
    struct endpoint host = names->latest;
    host.port = ntohs(packet.tcp.dest);
    VEC_EACH (entrance, names->service->spec.entrances)
        if (entrance->kind == ENTRANCE_NAMES && entrance->port == host.port &&
            !entrance->is_waiting)
            return;
    if (rules_reach(&names->service->spec.policy->rules, &host) != REACH_NONE)
        return;
    struct endpoint_text shown = endpoint_show(&host, 0);
    AUTO(mem)
    char *reason = xformat("no rule allows this port; add --allow-host '%s' for HTTP or TLS, or "
                           "else --forward %u:%s",
                           shown.text, host.port, shown.text);
    report_once(names, (struct proxy_event){ PROXY_REFUSED, 0, "TCP", shown.text, "", "", reason });
}

void names_drop(struct names *names)
{
    map_drop(&names->reported);
}

static void add_local(const struct proxy_policy *policy, const char *address, const char *name,
                      struct buf *out)
{
    struct endpoint host;
    struct address number;
    if (endpoint_parse(name, strlen(name), 0, &host) == 0 && !text_equal(host.host, "localhost") &&
        !address_parse(host.host, &number) && !rules_cover_name(&policy->rules, &host, false))
        buf_printf(out, "%s %s\n", address, host.host);
}

void names_write_hosts(const struct proxy_policy *policy, const struct forwards *forwards,
                       struct buf *out)
{
    char own[HOST_NAME_MAX + 1] = "";
    gethostname(own, sizeof own - 1);
    buf_printf(out, "127.0.0.1 localhost\n::1 localhost\n127.0.0.1 %s\n", own);
    VEC_EACH (forward, forwards)
        add_local(policy, "127.0.0.1", forward->host.host, out);
    AUTO(buf) struct buf text = { 0 };
    io_read_file(AT_FDCWD, "/etc/hosts", HOSTS_LIMIT, &text);
    for (char *rest = text.data, *line; (line = strsep(&rest, "\n"));) {
        char *words, *first = strtok_r(strsep(&line, "#"), " \t\r", &words), *name;
        struct address address;
        if (first && address_parse(first, &address) && address_is_loopback(&address))
            while ((name = strtok_r(NULL, " \t\r", &words)))
                add_local(policy, first, name, out);
    }
}
