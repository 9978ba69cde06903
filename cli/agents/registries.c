/* Each manager is asked, since only it knows its files, variables and defaults. It is asked outside
 * the repository, whose own files must not widen what an agent reaches. */
#include "cli/agents/registries.h"

#include "util/text.h"

static int ask(const char *const *argv, struct buf *answer)
{
    AUTO(buf) struct buf complaint = { 0 };
    int status =
        process_run(&(struct process_spec){ .argv = argv, .dir = "/" }, NULL, answer, &complaint);
    TRY(status);
    /* Its words are left out: they may quote a line that holds a token. */
    return status ? fail(EIO, "%s failed with status %d; check its configuration", argv[0], status)
                  : 0;
}

static int ask_lines(const char *const *argv, size_t count, struct strings *lines)
{
    AUTO(buf) struct buf answer = { 0 };
    TRY(ask(argv, &answer));
    strings_split(lines, answer.data, answer.len, '\n');
    return lines->count == count ? 0 : fail(EIO, "the answer of %s cannot be read", argv[0]);
}

/* Allows reading from the URL's host, and appends the URL without any user and password. Returns 1,
 * or 0 for what is not a web address, such as a directory. */
static int grant_url(struct setup *setup, const char *url, struct buf *bare)
{
    bool secure = strncasecmp(url, "https://", strlen("https://")) == 0;
    if (!secure && strncasecmp(url, "http://", strlen("http://")) != 0)
        return 0;
    const char *host = strchr(url, '/') + 2, *at = strrchr(host, '@');
    const char *path = host + strcspn(host, "/?#");
    /* An @ in a path is a scope, unless it ends a password that holds a slash. */
    if (at && at > path && at[-1] == '/')
        at = memrchr(host, '@', path - host);
    host = at ? at + 1 : host;
    AUTO(mem) char *authority = xmemdup(host, strcspn(host, "/?#"));
    if (at)
        strings_adopt(&setup->warnings,
                      xformat("the login in the address of %s stays outside; a wsfs.credential "
                              "can supply it",
                              authority));
    bool has_port = strchr(strrchr(authority, ']') ?: authority, ':');
    AUTO(mem) char *rule = xformat("GET,HEAD %s%s", authority, has_port || secure ? "" : ":80");
    TRY(proxy_policy_add_rule(setup->policy, PROXY_ALLOW, rule));
    buf_printf(bare, "%s://%.*s", secure ? "https" : "http", (int)strcspn(host, "?#"), host);
    return 1;
}

/* Grants each URL in `list`, and gives `variable`, unless it is NULL, the same list. */
static int grant_list(struct setup *setup, const char *variable, const char *list,
                      const char *separators)
{
    AUTO(buf) struct buf value = { 0 };
    while (*(list += strspn(list, separators))) {
        AUTO(mem) char *url = xmemdup(list, strcspn(list, separators));
        AUTO(buf) struct buf bare = { 0 };
        TRY(grant_url(setup, url, &bare));
        if (bare.len)
            buf_printf(&value, "%.*s%s", value.len > 0, separators, bare.data);
        list += strlen(url);
    }
    if (variable && value.len)
        strings_adopt(&setup->defaults, xformat("%s=%s", variable, value.data));
    return 0;
}

/* npm obeys no_proxy whatever its own settings say, and would look for a registry on the host's
 * loopback in the sandbox's. */
static void reach_past_loopback(struct setup *setup, const char *url)
{
    static const char *const rows[][2] = { { "//localhost:", "127.0.0.1,::1" },
                                           { "//127.0.0.1:", "localhost,::1" } };
    for (size_t i = 0; i < COUNT(rows); i++) {
        if (!strstr(url, rows[i][0]) || env_get(&setup->env, "no_proxy"))
            continue;
        env_set(&setup->env, "no_proxy", rows[i][1]);
        strings_adopt(&setup->warnings,
                      xformat("npm's registry is on this machine, so servers in the sandbox are "
                              "reached only as %s",
                              rows[i][1]));
    }
}

static int grant_npm(struct setup *setup)
{
    AUTO(buf) struct buf answer = { 0 };
    TRY(ask(ARGV("npm", "config", "list", "--json", "--no-update-notifier"), &answer));
    AUTO(json) json_t *config = json_loadb(buf_text(&answer), answer.len, 0, NULL);
    if (!json_is_string(json_object_get(config, "registry")))
        return fail(EIO, "'npm config list --json' names no registry");
    const char *key;
    json_t *value;
    json_object_foreach (config, key, value) {
        AUTO(mem) char *variable = xformat("npm_config_%s", key);
        if (json_is_string(value) &&
            (text_equal(key, "registry") || (*key == '@' && text_ends(key, ":registry"))))
            TRY(grant_list(setup, variable, json_string_value(value), " "));
    }
    strings_add(&setup->defaults, "YARN_NPM_REGISTRY_SERVER=$npm_config_registry");
    /* An audit is a POST. */
    strings_add(&setup->defaults, "npm_config_audit=false");
    reach_past_loopback(setup, json_string_value(json_object_get(config, "registry")));
    return 0;
}

/* Prints the index, the extra indexes, and the host of the default index's files if it is used. */
static const char pip_question[] =
    "from pip._internal.commands import create_command\n"
    "from pip._internal.models.index import PyPI\n"
    "options, _ = create_command('install').parse_args([])\n"
    "urls = [options.index_url, *options.extra_index_urls]\n"
    "usual = any(url.rstrip('/') == PyPI.simple_url for url in urls)\n"
    "print(urls[0], ' '.join(urls[1:]), usual * ('https://' + PyPI.file_storage_domain),\n"
    "      ' '.join(options.trusted_hosts), sep='\\n')\n";

static int grant_pip(struct setup *setup)
{
    AUTO(strings) struct strings lines = { 0 };
    TRY(ask_lines(ARGV("python3", "-c", pip_question), 4, &lines));
    TRY(grant_list(setup, "PIP_INDEX_URL", lines.items[0], " "));
    TRY(grant_list(setup, "PIP_EXTRA_INDEX_URL", lines.items[1], " "));
    TRY(grant_list(setup, NULL, lines.items[2], " "));
    if (*lines.items[3])
        strings_adopt(&setup->defaults, xformat("PIP_TRUSTED_HOST=%s", lines.items[3]));
    strings_add(&setup->defaults, "PIP_PROXY=$https_proxy");
    strings_add(&setup->defaults, "UV_DEFAULT_INDEX=$PIP_INDEX_URL");
    return 0;
}

static int grant_go(struct setup *setup)
{
    AUTO(strings) struct strings lines = { 0 };
    TRY(ask_lines(ARGV("go", "env", "GOPROXY", "GOSUMDB"), 2, &lines));
    TRY(grant_list(setup, "GOPROXY", lines.items[0], ",|"));
    /* "off", or NAME[+KEY] [URL]; the name is the host unless a URL follows. */
    const char *sums = lines.items[1], *url = strchr(sums, ' ');
    AUTO(mem) char *name = xmemdup(sums, strcspn(sums, " "));
    AUTO(mem) char *own = xformat("https://%.*s", (int)strcspn(name, "+"), name);
    AUTO(buf) struct buf bare = { 0 };
    if (*name && !text_equal(name, "off"))
        TRY(grant_url(setup, url ? url + 1 : own, &bare));
    strings_adopt(&setup->defaults,
                  xformat("GOSUMDB=%s%s%s", name, url ? " " : "", url ? buf_text(&bare) : ""));
    return 0;
}

static const struct {
    const char *name;
    int (*grant)(struct setup *setup);
} managers[] = { { "npm", grant_npm }, { "pip", grant_pip }, { "go", grant_go } };

int registries_grant(struct setup *setup, const char *manager)
{
    for (size_t i = 0; i < COUNT(managers); i++) {
        if (!text_equal(manager, managers[i].name))
            continue;
        int r = managers[i].grant(setup);
        return r < 0 ? fail(r, "cannot find %s's registries: %s", manager, error_text(r)) : 0;
    }
    return fail(EINVAL,
                "'%s' is not npm, pip or go; allow another registry with --allow-host "
                "'GET,HEAD HOST'",
                manager);
}
