#include "cli/setup/registries/manager.h"

#include "cli/setup/settings_text.h"
#include "util/io.h"
#include "util/text.h"

enum {
    SETTINGS_LIMIT = 1 << 20
};

/* What follows the scheme and any login; NULL for what is not a web address. */
static const char *find_host(const char *url)
{
    if (strncasecmp(url, "https://", strlen("https://")) != 0 &&
        strncasecmp(url, "http://", strlen("http://")) != 0)
        return NULL;
    const char *host = strchr(url, '/') + 2, *at = strrchr(host, '@');
    const char *path = host + strcspn(host, "/?#"), *login_end = memrchr(host, '@', path - host);
    host = login_end ? login_end + 1 : host;
    if (!at || at < path)
        return host;
    /* An @ in a path is a scope's or a feed's, unless it ends a password that holds a slash. */
    struct endpoint named;
    bool has_host =
        memchr(host, '.', path - host) && endpoint_parse(host, path - host, 0, &named) == 0;
    return has_host || at[-1] == '/' ? host : at + 1;
}

static bool is_secure(const char *url)
{
    return url[strlen("http")] != ':';
}

static int find_endpoint(const char *url, struct endpoint *out)
{
    const char *host = find_host(url);
    int r =
        endpoint_parse(host, strcspn(host, "/?#"), is_secure(url) ? PORT_HTTPS : PORT_HTTP, out);
    return r < 0 ? fail(r, "one has a bad address: %s", error_text(r)) : 0;
}

int manager_strip_url(const char *url, struct buf *bare)
{
    const char *host = find_host(url);
    if (host)
        buf_printf(bare, "%s://%.*s", is_secure(url) ? "https" : "http", (int)strcspn(host, "?#"),
                   host);
    return host != NULL;
}

int manager_allow_url(struct manager *manager, const char *url, struct buf *bare)
{
    struct setup *setup = manager->setup;
    struct endpoint host;
    if (!manager_strip_url(url, bare))
        return 0;
    TRY(find_endpoint(url, &host));
    AUTO(mem)
    char *warning =
        xformat("the login in the address of %s stays outside; a wsfs.credential can supply it",
                endpoint_show(&host, is_secure(url) ? PORT_HTTPS : PORT_HTTP).text);
    if (find_host(url)[-1] == '@' && !strings_has(&setup->warnings, warning))
        strings_add(&setup->warnings, warning);
    bool by_name = text_equal(host.host, "localhost"),
         by_address = text_equal(host.host, "127.0.0.1");
    if (by_name || by_address)
        manager->local = host;
    manager->by_name |= by_name;
    manager->by_address |= by_address;
    AUTO(mem) char *rule = xformat("GET,HEAD %s", endpoint_show(&host, PORT_HTTPS).text);
    TRY(proxy_policy_add_rule(setup->policy, PROXY_ALLOW, rule));
    return 1;
}

int manager_allow_list(struct manager *manager, const char *variable, const char *list,
                       const char *separators)
{
    AUTO(buf) struct buf value = { 0 };
    while (*(list += strspn(list, separators))) {
        AUTO(mem) char *url = xmemdup(list, strcspn(list, separators));
        AUTO(buf) struct buf bare = { 0 };
        TRY(manager_allow_url(manager, url, &bare));
        if (bare.len)
            buf_printf(&value, "%.*s%s", value.len > 0, separators, bare.data);
        list += strlen(url);
    }
    if (variable && value.len)
        strings_adopt(&manager->setup->defaults, xformat("%s=%s", variable, value.data));
    return 0;
}

int manager_allow_fetch(struct manager *manager, const char *bare)
{
    struct endpoint host;
    TRY(find_endpoint(bare, &host));
    const char *path = strchrnul(find_host(bare), '/');
    AUTO(mem)
    char *rule = xformat("POST %s%s%sgit-upload-pack", endpoint_show(&host, PORT_HTTPS).text, path,
                         text_ends(path, "/") ? "" : "/");
    return proxy_policy_add_rule(manager->setup->policy, PROXY_ALLOW, rule);
}

int manager_allow_rules(struct manager *manager, const char *const *rules)
{
    for (; *rules; rules++)
        TRY(proxy_policy_add_rule(manager->setup->policy, PROXY_ALLOW, *rules));
    return 0;
}

bool manager_is_at(const char *bare, const char *host)
{
    const char *own = find_host(bare);
    return own && strncasecmp(own, host, strlen(host)) == 0 && strchr("/", own[strlen(host)]);
}

int manager_ask(const char *const *argv, struct buf *answer)
{
    AUTO(buf) struct buf complaint = { 0 };
    int status =
        process_run(&(struct process_spec){ .argv = argv, .dir = "/" }, NULL, answer, &complaint);
    TRY(status);
    /* Its words are left out: they may quote a line that holds a token. */
    return status ? fail(EIO, "%s failed with status %d; check its configuration", argv[0], status)
                  : 0;
}

char *manager_path(const char *variable, const char *usual, const char *name)
{
    const char *moved = variable ? getenv(variable) : NULL, *home = getenv("HOME");
    AUTO(mem) char *below = path_join(usual, name);
    return moved && *moved == '/' ? path_join(moved, name)
                                  : xformat("%s/%s", home && *home == '/' ? home : "", below);
}

int manager_read(const char *path, struct buf *out)
{
    int r = io_read_file(AT_FDCWD, path, SETTINGS_LIMIT, out);
    return r == -ENOENT || r == -ENOTDIR ? 0 : r < 0 ? fail_cause(r, "cannot read %s", path) : 1;
}

int manager_read_fields(struct manager *manager, const char *path, enum format_id format,
                        struct document *out)
{
    AUTO(buf) struct buf text = { 0 };
    int found = manager_read(path, &text);
    if (found <= 0)
        return found;
    layout_hide(&manager->setup->layout, path);
    document_open(out, buf_text(&text), text.len);
    out->policy = POLICY_FIELDS;
    format_scan(format, out);
    return out->fault ? fail(EINVAL, "cannot read %s: %s", path, out->fault) : 1;
}

char *manager_between(const char *name, const char *prefix, const char *suffix)
{
    size_t len = strlen(name), ends = strlen(prefix) + strlen(suffix);
    return len > ends && text_starts(name, prefix) && text_ends(name, suffix)
               ? xmemdup(name + strlen(prefix), len - ends)
               : NULL;
}

void manager_quote(struct buf *out, const char *text)
{
    AUTO(mem) char *quoted = settings_text_quote(text);
    buf_puts(out, quoted);
}

int manager_add_file(struct manager *manager, const char *path, const struct buf *text)
{
    return layout_add_data(&manager->setup->layout, path, buf_text(text), text->len, 0444);
}
