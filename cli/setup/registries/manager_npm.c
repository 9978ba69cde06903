/* The registries of npm, which is asked, and of Yarn, whose settings are read. pnpm and both Yarns
 * get npm's wherever they have none of their own.
 *
 * Either Yarn looks for settings in every directory above the project, so theirs stand in /. */
#include <ctype.h>

#include "cli/setup/registries/manager.h"
#include "sandbox/guest/paths.h"
#include "util/text.h"

struct yarn {
    struct strings scopes; /* NAME=URL */
    struct strings plain;  /* hosts that are reached without TLS */
    struct buf server;     /* its own, or empty */
};

static void yarn_drop(struct yarn *yarn)
{
    strings_drop(&yarn->scopes);
    strings_drop(&yarn->plain);
    buf_drop(&yarn->server);
}

/* Fills an empty `bare`, as manager_allow_url does. */
static int allow(struct manager *manager, struct yarn *yarn, const char *url, struct buf *bare)
{
    int r = manager_allow_url(manager, url, bare);
    if (r <= 0)
        return r;
    const char *host = strchr(bare->data, '/') + 2;
    if (text_starts(bare->data, "http:"))
        strings_adopt(&yarn->plain, xmemdup(host, strcspn(host, ":/")));
    /* Yarn's name for the same registry is in its lock files, and Corepack gets Yarn from the other
     * host. */
    if (manager_is_at(bare->data, "registry.npmjs.org"))
        TRY(manager_allow_rules(
            manager, ARGV("GET,HEAD registry.yarnpkg.com", "GET,HEAD repo.yarnpkg.com")));
    return 1;
}

static int take_npm_setting(struct manager *manager, struct yarn *yarn, const char *key,
                            const char *url)
{
    struct strings *defaults = &manager->setup->defaults;
    AUTO(mem) char *scope = manager_between(key, "@", ":registry");
    AUTO(buf) struct buf bare = { 0 };
    int r = scope || text_equal(key, "registry") ? allow(manager, yarn, url, &bare) : 0;
    if (r <= 0)
        return r;
    strings_adopt(defaults, xformat("npm_config_%s=%s", key, bare.data));
    if (scope) {
        env_set(&yarn->scopes, scope, bare.data);
        return 0;
    }
    strings_adopt(defaults, xformat("pnpm_config_registry=%s", bare.data));
    if (!manager_is_at(bare.data, "registry.npmjs.org"))
        strings_adopt(defaults, xformat("COREPACK_NPM_REGISTRY=%.*s",
                                        (int)bare.len - text_ends(bare.data, "/"), bare.data));
    return 0;
}

/* pnpm reads no scope from a variable, and dash drops one with such a name. A private package would
 * then be looked for in the public registry. */
static int write_scopes(struct manager *manager, const struct strings *scopes)
{
    AUTO(buf) struct buf text = { 0 }, classic = { 0 };
    if (!scopes->count)
        return 0;
    buf_puts(&text, "# " MANAGER_NOTICE "\n");
    buf_puts(&classic, text.data);
    VEC_EACH (entry, scopes) {
        const char *url = strchr(*entry, '=') + 1;
        AUTO(mem) char *key = xformat("@%.*s:registry", (int)(url - 1 - *entry), *entry);
        buf_printf(&text, "%s=%s\n", key, url);
        manager_quote(&classic, key);
        buf_putc(&classic, ' ');
        manager_quote(&classic, url);
        buf_putc(&classic, '\n');
    }
    home_files_add(&manager->setup->home_files, ".config/pnpm/auth.ini", text.data);
    home_files_add(&manager->setup->home_files, ".yarnrc", classic.data);
    strings_add(&manager->setup->defaults, "npm_config_globalconfig=" SANDBOX_OWN "/npmrc");
    return manager_add_file(manager, SANDBOX_OWN "/npmrc", &text);
}

static void add_missing(json_t *config, const char *key, const char *url)
{
    AUTO(buf) struct buf bare = { 0 };
    if (text_ends(key, "registry") && !json_object_get(config, key) &&
        manager_strip_url(url, &bare) && !strstr(bare.data, "${"))
        json_object_set_new(config, key, json_text(url));
}

/* npm 10 leaves an address with a password out of its answer. */
static void add_withheld(struct manager *manager, json_t *config)
{
    static const char prefix[] = "npm_config_", *const files[] = { "userconfig", "globalconfig" };
    for (char **entry = environ; *entry; entry++) {
        AUTO(mem) char *name = xmemdup(*entry, strcspn(*entry, "="));
        const char *value = getenv(name) ?: "";
        for (char *at = name; *at; at++)
            *at = (char)tolower((unsigned char)*at);
        if (text_starts(name, prefix))
            add_missing(config, name + strlen(prefix), value);
    }
    for (size_t i = 0; i < COUNT(files); i++) {
        const char *path = json_string_value(json_object_get(config, files[i]));
        AUTO(document) struct document doc = { 0 };
        /* npm is more lenient, so what can be read of the file counts. */
        if (path && !text_starts(path, "/dev/"))
            manager_read_fields(manager, path, FORMAT_NPMRC, &doc);
        for (size_t last = doc.fields.count; last-- > 0;)
            add_missing(config, doc.fields.items[last].name, doc.fields.items[last].value);
    }
}

static int ask_npm(struct manager *manager, struct yarn *yarn)
{
    AUTO(buf) struct buf answer = { 0 };
    TRY(manager_ask(ARGV("npm", "config", "list", "--json", "--no-update-notifier"), &answer));
    AUTO(json) json_t *config = json_loadb(buf_text(&answer), answer.len, 0, NULL);
    add_withheld(manager, config);
    if (!json_is_string(json_object_get(config, "registry")))
        return fail(EIO, "'npm config list --json' names no registry");
    const char *key;
    json_t *value;
    json_object_foreach (config, key, value)
        TRY(take_npm_setting(manager, yarn, key, json_string_value(value) ?: ""));
    return write_scopes(manager, &yarn->scopes);
}

/* An address with a variable in it is passed over: the variable may hold a token. */
static int read_yarn(struct manager *manager, struct yarn *yarn)
{
    AUTO(mem) char *path = manager_path(NULL, "", ".yarnrc.yml");
    AUTO(document) struct document doc = { 0 };
    TRY(manager_read_fields(manager, path, FORMAT_YAML, &doc));
    VEC_EACH (field, &doc.fields) {
        AUTO(mem) char *scope = manager_between(field->name, "npmScopes.", ".npmRegistryServer");
        AUTO(buf) struct buf bare = { 0 };
        if (scope && !strstr(field->value, "${"))
            TRY(allow(manager, yarn, field->value, &bare));
        if (bare.len)
            env_set(&yarn->scopes, scope, bare.data);
    }
    const char *url =
        getenv("YARN_NPM_REGISTRY_SERVER") ?: document_value(&doc, "npmRegistryServer");
    return url && !strstr(url, "${") ? allow(manager, yarn, url, &yarn->server) : 0;
}

static int write_yarn(struct manager *manager, struct yarn *yarn)
{
    AUTO(buf) struct buf text = { 0 };
    strings_sort(&yarn->plain);
    buf_puts(&text, yarn->plain.count ? "unsafeHttpWhitelist:\n" : "");
    VEC_EACH (host, &yarn->plain) {
        buf_puts(&text, "  - ");
        manager_quote(&text, *host);
        buf_putc(&text, '\n');
    }
    buf_puts(&text, yarn->scopes.count ? "npmScopes:\n" : "");
    VEC_EACH (entry, &yarn->scopes) {
        AUTO(mem) char *scope = xmemdup(*entry, strcspn(*entry, "="));
        buf_puts(&text, "  ");
        manager_quote(&text, scope);
        buf_puts(&text, ":\n    npmRegistryServer: ");
        manager_quote(&text, *entry + strlen(scope) + 1);
        buf_putc(&text, '\n');
    }
    struct strings *defaults = &manager->setup->defaults;
    env_set(defaults, "YARN_NPM_REGISTRY_SERVER", yarn->server.data ?: "$npm_config_registry");
    /* It reads no proxy variable, and needs none but for the host's loopback. */
    if (manager->local.port)
        strings_add_all(defaults,
                        ARGV("YARN_HTTP_PROXY=$http_proxy", "YARN_HTTPS_PROXY=$https_proxy"));
    return text.len ? manager_add_file(manager, "/.yarnrc.yml", &text) : 0;
}

/* Yarn 1 has lines such as `registry "URL"`. As an option, the address beats npm's variable. */
static int follow_classic(struct manager *manager, struct yarn *yarn)
{
    AUTO(mem) char *path = manager_path(NULL, "", ".yarnrc"), *url = NULL;
    AUTO(buf) struct buf text = { 0 }, bare = { 0 }, own = { 0 };
    AUTO(strings) struct strings lines = { 0 };
    TRY(manager_read(path, &text));
    strings_split(&lines, buf_text(&text), text.len, '\n');
    VEC_EACH (line, &lines) {
        if (!text_starts(*line, "registry "))
            continue;
        const char *value = *line + strlen("registry");
        value += strspn(value, " \"");
        free(url);
        url = xmemdup(value, strcspn(value, " \"\r"));
    }
    int r = allow(manager, yarn, getenv("YARN_REGISTRY") ?: url ?: "", &bare);
    if (r <= 0)
        return r;
    buf_puts(&own, "--registry ");
    manager_quote(&own, bare.data);
    buf_putc(&own, '\n');
    return manager_add_file(manager, "/.yarnrc", &own);
}

int manager_npm(struct manager *manager)
{
    AUTO(yarn) struct yarn yarn = { 0 };
    TRY(ask_npm(manager, &yarn));
    int (*const yarns[])(struct manager *, struct yarn *) = { read_yarn, follow_classic };
    for (size_t i = 0; i < COUNT(yarns); i++) {
        int r = yarns[i](manager, &yarn);
        if (r < 0)
            strings_adopt(&manager->setup->warnings,
                          xformat("Yarn's own registries are left out: %s", error_text(r)));
    }
    /* An audit is a POST. */
    strings_add(&manager->setup->defaults, "npm_config_audit=false");
    return write_yarn(manager, &yarn);
}
