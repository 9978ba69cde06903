#include "cli/setup/profiles/agent_keys.h"

#include "cli/setup/user_files.h"
#include "sandbox/proxy/url.h"
#include "util/text.h"

struct binding {
    struct setup *setup;
    struct agent *agent;
    struct strings missing; /* the variables of keys that the user does not have */
    struct strings bound;   /* and of those that have been dealt with */
    bool is_diverted;       /* a base URL stands in for a vendor */
    bool has_key;
};

struct gateway {
    char *variable; /* NULL if there is none */
    const char *url;
    /* Once parsed: */
    struct endpoint host;
    bool is_secure;
    const char *path;
};

static void binding_drop(struct binding *binding)
{
    strings_drop(&binding->missing);
    strings_drop(&binding->bound);
}

static void gateway_drop(struct gateway *gateway)
{
    free(gateway->variable);
}

void agent_keys_split(const char *row, struct strings *out)
{
    while (*(row += strspn(row, " \t"))) {
        size_t len = strcspn(row, " \t");
        strings_adopt(out, xmemdup(row, len));
        row += len;
    }
}

static const char *value_of(const struct agent *agent, const char *variable)
{
    const char *value = env_get(&agent->settings, variable) ?: getenv(variable);
    return value && *value ? value : env_get(&agent->stored, variable);
}

static int set_credential(struct proxy_policy *policy, const char *name, const char *field,
                          const char *value)
{
    AUTO(mem) char *key = xformat("wsfs.credential.%s.%s", name, field);
    return proxy_policy_set(policy, key, value);
}

/* No message quotes the URL, which may hold a secret. */
static int parse_gateway(struct gateway *gateway)
{
    const char *url = gateway->url;
    gateway->is_secure = strncasecmp(url, "https://", strlen("https://")) == 0;
    if (!gateway->is_secure && strncasecmp(url, "http://", strlen("http://")) != 0)
        return fail(EINVAL, "it does not begin with https:// or http://");
    const char *host = strchr(url, '/') + 2;
    gateway->path = host + strcspn(host, "/");
    if (memchr(host, '@', gateway->path - host) || strpbrk(url, "?# \t\r\n"))
        return fail(EINVAL, "it has a login, a query or a space in it");
    TRY(endpoint_parse(host, gateway->path - host, gateway->is_secure ? PORT_HTTPS : PORT_HTTP,
                       &gateway->host));
    if (!gateway->is_secure && !endpoint_is_loopback(&gateway->host))
        return fail(EINVAL, "a key is sent only over https, or to this machine");
    return 0;
}

static bool is_the_sandboxes_own(const struct endpoint *host)
{
    return text_equal(host->host, "localhost") || text_equal(host->host, "127.0.0.1") ||
           text_equal(host->host, "::1");
}

/* A URL that --env gives counts too, unless it is of a server inside the sandbox. */
static void find_gateway(const struct binding *binding, const char *host, struct gateway *out)
{
    VEC_EACH (row, &binding->agent->base_urls) {
        AUTO(strings) struct strings words = { 0 };
        agent_keys_split(*row, &words);
        if (out->variable || !text_equal(words.items[1], host))
            continue;
        struct gateway given = { .url = env_get(&binding->setup->env, words.items[0]) };
        bool counts = given.url && parse_gateway(&given) == 0 && !is_the_sandboxes_own(&given.host);
        out->url = counts ? given.url : value_of(binding->agent, words.items[0]);
        out->variable = out->url ? xstrdup(words.items[0]) : NULL;
    }
}

/* The sandbox has a localhost of its own, so the variable gets a port there that leads to the
 * host's. That port changes, so a settings file gets "localhost." instead: it is not in no_proxy,
 * and the proxy takes it for the host's. `credential` is NULL for one of the user's. */
static int route(struct binding *binding, struct gateway *gateway, const char *credential)
{
    struct setup *setup = binding->setup;
    bool is_own = is_the_sandboxes_own(&gateway->host);
    bool is_renamed = is_own && !gateway->is_secure && credential;
    if (is_renamed)
        memcpy(gateway->host.host, "localhost", sizeof "localhost");
    AUTO(mem)
    char *url = is_renamed ? xformat("http://localhost.:%u%s", gateway->host.port, gateway->path)
                           : xstrdup(gateway->url);
    env_set(&binding->agent->urls, gateway->variable, url);
    if (env_get(&setup->defaults, gateway->variable))
        return 0;
    env_set(&setup->defaults, gateway->variable, url);
    if (!is_own || !credential)
        return 0;
    TRY(set_credential(setup->policy, credential, "baseUrlEnv", gateway->variable));
    return *gateway->path ? set_credential(setup->policy, credential, "basePath", gateway->path)
                          : 0;
}

/* One key may go to several gateways, as a credential for each. */
static int add_credential(struct binding *binding, const struct strings *words,
                          struct gateway *gateway, const char *command)
{
    struct proxy_policy *policy = binding->setup->policy;
    const char *variable = words->items[0], *secret = value_of(binding->agent, variable);
    AUTO(mem)
    char *name = strings_has(&binding->bound, variable)
                     ? xformat("%s-%zu", variable, binding->bound.count + 1)
                     : xstrdup(variable);
    strings_add(&binding->bound, variable);
    if (gateway->variable)
        TRY(route(binding, gateway, name));
    struct endpoint_text other = endpoint_show(&gateway->host, PORT_HTTPS);
    const char *host = gateway->variable ? other.text : words->items[1];
    TRY(set_credential(policy, name, "env", variable));
    TRY(set_credential(policy, name, "host", host));
    if (words->count == 3)
        TRY(set_credential(policy, name, "header", words->items[2]));
    if (secret) {
        proxy_policy_set_value(policy, name, secret);
    } else {
        TRY(set_credential(policy, name, "command", command));
        TRY(set_credential(policy, name, "ttl", "5m"));
    }
    return proxy_policy_add_rule(policy, PROXY_ALLOW, host);
}

/* It stays as it is, and the base URL counts only if it leads to the credential's host. */
static int use_credential(struct binding *binding, const struct strings *words,
                          struct gateway *gateway)
{
    struct proxy_policy *policy = binding->setup->policy;
    if (!gateway->variable || !proxy_policy_sends(policy, words->items[0], &gateway->host))
        return proxy_policy_add_rule(policy, PROXY_ALLOW, words->items[1]);
    TRY(route(binding, gateway, NULL));
    return proxy_policy_add_rule(policy, PROXY_ALLOW,
                                 endpoint_show(&gateway->host, PORT_HTTPS).text);
}

static int bind_key(struct binding *binding, const char *row, const char *command)
{
    const struct agent *agent = binding->agent;
    AUTO(strings) struct strings words = { 0 };
    agent_keys_split(row, &words);
    const char *variable = words.items[0], *host = words.items[1];
    AUTO(gateway) struct gateway gateway = { 0 };
    find_gateway(binding, host, &gateway);
    int r = gateway.variable ? parse_gateway(&gateway) : 0;
    binding->is_diverted |= gateway.variable && (r < 0 || !text_equal(gateway.host.host, host));
    bool is_bound = strings_has(&binding->bound, variable);
    bool is_set_up = !is_bound && proxy_policy_has_credential(binding->setup->policy, variable);
    if (!is_set_up && !value_of(agent, variable) && !command) {
        if (!strings_has(&binding->missing, variable) && !text_starts(variable, "WSFS_"))
            strings_add(&binding->missing, variable);
        return 0;
    }
    binding->has_key = true;
    if (is_set_up && r < 0)
        free(TAKE(gateway.variable));
    if (is_set_up)
        return use_credential(binding, &words, &gateway);
    /* A key that the settings give to a gateway is not the vendor's, whatever its variable. */
    if (r >= 0)
        return is_bound && !gateway.variable ? 0
                                             : add_credential(binding, &words, &gateway, command);
    strings_add(&binding->bound, variable);
    bool is_exported = !env_get(&agent->settings, gateway.variable);
    strings_adopt(&binding->setup->warnings,
                  xformat("%s lacks %s, since %s is of no use: %s", agent->name, variable,
                          is_exported ? gateway.variable : "the base URL in its settings",
                          error_text(r)));
    return 0;
}

static int bind_subscription(struct binding *binding, const struct subscription *plan)
{
    struct setup *setup = binding->setup;
    struct agent *agent = binding->agent;
    AUTO(json) json_t *login = agent_login(agent, plan->file);
    AUTO(mem) char *path = user_file_path(plan->file);
    AUTO(buf) struct buf token = { 0 };
    bool is_broken =
        !login && strings_has(&agent->logins, plan->file) && path && access(path, F_OK) == 0;
    if (!is_broken && !json_is_object(json_object_get(login, plan->format.object)))
        return 0;
    if (binding->is_diverted) {
        strings_adopt(&setup->warnings,
                      xformat("%s has a base URL, and a subscription's token goes only to %s",
                              agent->name, plan->host));
        return 0;
    }
    if (login_read(path, &plan->format, &token) < 0)
        strings_adopt(&setup->warnings, text_safe(error_text(-EPERM)));
    binding->has_key = true;
    if (is_broken)
        return 0;
    agent->is_subscribed = true;
    TRY(set_credential(setup->policy, plan->variable, "env", plan->variable));
    TRY(set_credential(setup->policy, plan->variable, "host", plan->host));
    return proxy_policy_set_login(setup->policy, plan->variable, path, &plan->format,
                                  plan->requests);
}

int agent_keys_bind(struct setup *setup, struct agent *agent)
{
    AUTO(binding) struct binding binding = { setup, agent };
    VEC_EACH (row, &agent->keys)
        TRY(bind_key(&binding, *row, NULL));
    if (!binding.has_key && agent->key_command && agent->keys.count)
        TRY(bind_key(&binding, agent->keys.items[0], agent->key_command));
    if (!binding.has_key && agent->program && agent->program->subscription)
        TRY(bind_subscription(&binding, agent->program->subscription));
    if (binding.has_key || !binding.missing.count)
        return 0;
    struct buf warning = { 0 };
    buf_printf(&warning, "%s has no key, and so no access to its API; %sexport", agent->name,
               agent->logins.count && !binding.is_diverted ? "log in on the host, or " : "");
    for (size_t i = 0; i < binding.missing.count; i++)
        buf_printf(&warning, "%s %s", i ? " or" : "", binding.missing.items[i]);
    buf_puts(&warning, ", or set up a wsfs.credential for it");
    strings_adopt(&setup->warnings, buf_take(&warning));
    return 0;
}
