/* Go's module proxies and its database of checksums. */
#include "cli/setup/registries/manager.h"
#include "util/text.h"

/* The public proxy redirects to this bucket for large modules. Any other on that host could be a
 * stranger's, who can read what is asked of it. */
#define STORAGE "GET,HEAD storage.googleapis.com/proxy-golang-org-prod/**"

/* "off", or NAME[+KEY] [URL]; the name is the host unless a URL follows. */
static int allow_sums(struct manager *manager, const char *sums)
{
    const char *url = strchr(sums, ' ');
    AUTO(mem) char *name = xmemdup(sums, strcspn(sums, " "));
    AUTO(mem) char *own = xformat("https://%.*s", (int)strcspn(name, "+"), name);
    AUTO(buf) struct buf bare = { 0 };
    if (*name && !text_equal(name, "off"))
        TRY(manager_allow_url(manager, url ? url + 1 : own, &bare));
    strings_adopt(&manager->setup->defaults,
                  xformat("GOSUMDB=%s%s%s", name, url ? " " : "", url ? buf_text(&bare) : ""));
    return 0;
}

int manager_go(struct manager *manager)
{
    struct strings *defaults = &manager->setup->defaults;
    AUTO(buf) struct buf answer = { 0 };
    AUTO(strings) struct strings lines = { 0 }, proxies = { 0 };
    TRY(manager_ask(ARGV("go", "env", "GOPROXY", "GOSUMDB", "GONOSUMDB"), &answer));
    strings_split(&lines, answer.data, answer.len, '\n');
    if (lines.count < 2)
        return fail(EIO, "the answer of go cannot be read");
    TRY(manager_allow_list(manager, "GOPROXY", lines.items[0], ",|"));
    const char *list = env_get(defaults, "GOPROXY") ?: "";
    strings_split(&proxies, list, strlen(list), ',');
    VEC_EACH (proxy, &proxies)
        if (manager_is_at(*proxy, "proxy.golang.org"))
            TRY(manager_allow_rules(manager, ARGV(STORAGE)));
    /* The private modules that a company's proxy serves are in no public database. */
    if (lines.count > 2 && *lines.items[2])
        env_set(defaults, "GONOSUMDB", lines.items[2]);
    return allow_sums(manager, lines.items[1]);
}
