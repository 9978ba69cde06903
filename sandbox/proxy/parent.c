#include "sandbox/proxy/parent.h"

#include "sandbox/proxy/address.h"
#include "util/encode.h"
#include "util/error.h"
#include "util/process.h"
#include "util/text.h"

static const char *first_set(const struct strings *env, const char *const *names)
{
    while (*names && !*(env_get(env, *names) ?: ""))
        names++;
    return *names;
}

/* An entry is a name with all beneath it, an address, or a network; the first two take a port. */
static bool entry_covers(char *entry, const struct endpoint *host)
{
    if (text_equal(entry, "*"))
        return true;
    char *size = entry;
    strsep(&size, "/");
    struct address network, address;
    if (address_parse(entry, &network)) {
        uint64_t whole = strchr(entry, ':') ? 128 : 32, bits = whole;
        return (!size || text_parse_number(size, &bits) == 0) && bits <= whole &&
               address_parse(host->host, &address) &&
               address_within(&address, &network, 128 - whole + bits);
    }
    entry += strspn(entry, "*.");
    struct endpoint named;
    if (endpoint_parse(entry, strlen(entry), host->port, &named) < 0 || named.port != host->port)
        return false;
    AUTO(mem) char *beneath = xformat(".%s", named.host);
    return text_equal(host->host, named.host) || text_ends(host->host, beneath);
}

static bool is_exempt(const struct strings *env, const struct endpoint *host)
{
    const char *name = first_set(env, (const char *const[]){ "no_proxy", "NO_PROXY", NULL });
    AUTO(mem) char *list = xstrdup(name ? env_get(env, name) : "");
    for (char *rest = list, *entry; (entry = strsep(&rest, ", \t"));)
        if (entry_covers(entry, host))
            return true;
    return false;
}

static int parse_url(const char *url, struct parent *out)
{
    const char *scheme_end = strstr(url, "://");
    out->secure = strncasecmp(url, "https://", strlen("https://")) == 0;
    if (scheme_end && !out->secure && strncasecmp(url, "http://", strlen("http://")) != 0)
        return fail(EINVAL, "only http:// and https:// proxies work");
    const char *host = scheme_end ? scheme_end + strlen("://") : url, *at = strrchr(host, '@');
    if (at) {
        AUTO(buf) struct buf login = { 0 };
        decode_percent(host, at - host, &login);
        buf_puts(&login, memchr(host, ':', at - host) ? "" : ":");
        buf_puts(&out->login, "Proxy-Authorization: Basic ");
        encode_base64(login.data, login.len, &out->login);
        buf_puts(&out->login, "\r\n");
        host = at + 1;
    }
    return endpoint_parse(host, strcspn(host, "/"), out->secure ? PORT_HTTPS : PORT_HTTP,
                          &out->host);
}

int parent_find(const struct strings *env, const struct endpoint *host, bool plain,
                struct parent *out)
{
    const char *const names[] = { plain ? "http_proxy" : "https_proxy",
                                  plain ? "HTTP_PROXY" : "HTTPS_PROXY", "all_proxy", "ALL_PROXY",
                                  NULL };
    const char *name = first_set(env, names);
    if (!name || is_exempt(env, host))
        return 0;
    int r = parse_url(env_get(env, name), out);
    /* Another machine's loopback is not the one that the rule means. */
    if (endpoint_is_loopback(host) && (r < 0 || !endpoint_is_loopback(&out->host)))
        return 0;
    return r < 0 ? fail(r, "the host's %s is unusable: %s", name, error_text(r)) : 1;
}

void parent_drop(struct parent *parent)
{
    buf_drop(&parent->login);
    *parent = (struct parent){ 0 };
}
