#include "sandbox/proxy/policy.h"

#include "sandbox/proxy/settings.h"
#include "sandbox/proxy/trust.h"
#include "util/error.h"
#include "util/process.h"
#include "util/text.h"
#include "util/thread.h"

#define NET_PREFIX "wsfs.net."
#define CREDENTIAL_PREFIX "wsfs.credential."

static const struct {
    const char *name;
    size_t offset;
} credential_keys[] = {
    { "host", offsetof(struct credential, host) },
    { "env", offsetof(struct credential, env) },
    { "command", offsetof(struct credential, command) },
    { "file", offsetof(struct credential, file) },
    { "ttl", offsetof(struct credential, ttl) },
    { "header", offsetof(struct credential, header) },
    { "baseUrlEnv", offsetof(struct credential, base_url_env) },
    { "basePath", offsetof(struct credential, base_path) },
};

static char **credential_setting(struct credential *credential, size_t key)
{
    return (char **)((char *)credential + credential_keys[key].offset);
}

struct proxy_policy *proxy_policy_new(void)
{
    struct proxy_policy *policy = xcalloc(1, sizeof *policy);
    policy->timeout = 30 * SECOND;
    policy->ask_timeout = 120 * SECOND;
    return policy;
}

void proxy_policy_free(struct proxy_policy *policy)
{
    if (!policy)
        return;
    VEC_EACH (credential, &policy->credentials) {
        for (size_t i = 0; i < COUNT(credential_keys); i++)
            free(*credential_setting(credential, i));
        free(credential->name);
        free(credential->given);
        free(credential->login_file);
        rules_drop(&credential->requests);
        free(credential->value);
        free(credential->placeholder);
    }
    free(policy->credentials.items);
    rules_drop(&policy->rules);
    strings_drop(&policy->env);
    free(policy);
}

int proxy_policy_add_rule(struct proxy_policy *policy, enum proxy_grant grant, const char *rule)
{
    return rules_add(&policy->rules, grant, rule);
}

static int set_timeout(const char *value, int64_t *out)
{
    uint64_t seconds;
    if (text_parse_duration(value, &seconds) < 0 || !seconds || seconds > 24 * 3600)
        return fail(EINVAL, "give a time from 1 second to 1 day, such as 30 or 5m");
    *out = (int64_t)seconds * SECOND;
    return 0;
}

static int set_net(struct proxy_policy *policy, const char *key, const char *value)
{
    if (strcasecmp(key, "allow") == 0)
        return rules_add(&policy->rules, PROXY_ALLOW, value);
    if (strcasecmp(key, "ask") == 0)
        return rules_add(&policy->rules, PROXY_ASK, value);
    if (strcasecmp(key, "timeout") == 0)
        return set_timeout(value, &policy->timeout);
    if (strcasecmp(key, "askTimeout") == 0)
        return set_timeout(value, &policy->ask_timeout);
    return fail(EINVAL, "no such setting; wsfs.net has allow, ask, timeout and askTimeout");
}

static struct credential *credential_named(struct proxy_policy *policy, const char *name)
{
    VEC_EACH (credential, &policy->credentials)
        if (text_equal(credential->name, name))
            return credential;
    VEC_PUSH(&policy->credentials, (struct credential){ .name = xstrdup(name) });
    return &policy->credentials.items[policy->credentials.count - 1];
}

static int set_credential(struct proxy_policy *policy, const char *rest, const char *value)
{
    const char *dot = strrchr(rest, '.');
    if (!dot || dot == rest)
        return fail(EINVAL, "a credential needs a name, as in wsfs.credential.api.host");
    AUTO(mem) char *name = xmemdup(rest, dot - rest);
    for (const char *at = name; *at; at++)
        if ((uint8_t)*at < ' ' || (uint8_t)*at > '~')
            return fail(EINVAL, "a credential's name must be printable ASCII");
    for (size_t i = 0; i < COUNT(credential_keys); i++) {
        if (strcasecmp(dot + 1, credential_keys[i].name) != 0)
            continue;
        if (!*value)
            return fail(EINVAL, "it is empty; give it a value or remove it");
        char **setting = credential_setting(credential_named(policy, name), i);
        free(*setting);
        *setting = xstrdup(value);
        return 0;
    }
    return fail(EINVAL, "no such setting; a credential has host, env, command, file, ttl, header, "
                        "baseUrlEnv and basePath");
}

int proxy_policy_set(struct proxy_policy *policy, const char *key, const char *value)
{
    int r = 0;
    value = value ? value : "";
    if (strncasecmp(key, NET_PREFIX, strlen(NET_PREFIX)) == 0)
        r = set_net(policy, key + strlen(NET_PREFIX), value);
    else if (strncasecmp(key, CREDENTIAL_PREFIX, strlen(CREDENTIAL_PREFIX)) == 0)
        r = set_credential(policy, key + strlen(CREDENTIAL_PREFIX), value);
    if (r == 0)
        return 0;
    AUTO(mem) char *shown = text_safe(key);
    return fail(r, "%s: %s", shown, error_text(r));
}

void proxy_policy_set_value(struct proxy_policy *policy, const char *name, const char *value)
{
    struct credential *credential = credential_named(policy, name);
    free(credential->given);
    credential->given = xstrdup(value);
}

int proxy_policy_set_login(struct proxy_policy *policy, const char *name, const char *file,
                           const struct login_format *format, const char *const *requests)
{
    struct credential *credential = credential_named(policy, name);
    free(credential->login_file);
    credential->login_file = xstrdup(file);
    credential->login = format;
    for (; *requests; requests++) {
        TRY(rules_add(&credential->requests, PROXY_ALLOW, *requests));
        TRY(rules_add(&policy->rules, PROXY_ALLOW, *requests));
    }
    return 0;
}

static bool same_text(const char *a, const char *b)
{
    return a && b && text_equal(a, b);
}

bool proxy_policy_has_credential(const struct proxy_policy *policy, const char *variable)
{
    VEC_EACH (credential, &policy->credentials)
        if (same_text(credential->env, variable))
            return true;
    return false;
}

bool proxy_policy_sends(const struct proxy_policy *policy, const char *variable,
                        const struct endpoint *host)
{
    VEC_EACH (credential, &policy->credentials) {
        const char *text = credential->host ?: "";
        struct endpoint bound;
        if (same_text(credential->env, variable) &&
            endpoint_parse(text, strlen(text), PORT_HTTPS, &bound) == 0 &&
            endpoint_equal(&bound, host))
            return true;
    }
    return false;
}

/* Credentials may share a variable, to send one key to several hosts. */
static int check_pair(const struct credential *a, const struct credential *b)
{
    const char *variable = NULL;
    if (same_text(a->base_url_env, b->env) || same_text(a->base_url_env, b->base_url_env))
        variable = a->base_url_env;
    if (same_text(a->env, b->base_url_env) ||
        (same_text(a->env, b->env) && !same_text(a->placeholder, b->placeholder)))
        variable = a->env;
    if (variable)
        return fail(EINVAL,
                    "wsfs.credential.%s and wsfs.credential.%s would give %s different values; "
                    "change one of them",
                    a->name, b->name, variable);
    return 0;
}

int proxy_policy_resolve(struct proxy_policy *policy, const char *worktree,
                         const struct secret_key *key)
{
    assert(!policy->env.count);
    env_copy(&policy->env, NULL);
    VEC_EACH (credential, &policy->credentials) {
        TRY(credential_resolve(credential, &policy->env, worktree, key));
        for (const struct credential *other = policy->credentials.items; other < credential;
             other++)
            TRY(check_pair(other, credential));
    }
    return 0;
}

const char *proxy_policy_placeholder(const struct proxy_policy *policy, const char *variable)
{
    VEC_EACH (credential, &policy->credentials)
        if (same_text(credential->env, variable))
            return credential->placeholder;
    return NULL;
}

void proxy_policy_values(const struct proxy_policy *policy, struct strings *out)
{
    VEC_EACH (credential, &policy->credentials)
        if (credential->value)
            strings_add(out, credential->value);
}

bool policy_binds(const struct proxy_policy *policy, const struct endpoint *host)
{
    VEC_EACH (credential, &policy->credentials)
        if (endpoint_equal(&credential->bound, host))
            return true;
    return false;
}

bool proxy_policy_decrypts(const struct proxy_policy *policy)
{
    VEC_EACH (rule, &policy->rules)
        if (rule->grant == PROXY_ASK || rule->methods || rule->glob)
            return true;
    VEC_EACH (credential, &policy->credentials)
        if (rules_reach(&policy->rules, &credential->bound) != REACH_NONE)
            return true;
    return false;
}

bool proxy_policy_needs_bundle(const struct proxy_policy *policy)
{
    return proxy_policy_decrypts(policy) || (policy->rules.count && trust_is_custom(&policy->env));
}

void proxy_policy_environment(const struct proxy_policy *policy, const uint16_t *ports,
                              const char *bundle, struct strings *env)
{
    const char *chosen = env_get(env, "no_proxy") ?: env_get(env, "NO_PROXY");
    AUTO(mem) char *local = xstrdup(chosen ? chosen : "localhost,127.0.0.1,::1");
    AUTO(mem) char *url = xformat("http://127.0.0.1:%u", *ports);
    const char *const variables[][2] = {
        { "http_proxy", url },  { "HTTP_PROXY", url }, { "https_proxy", url },
        { "HTTPS_PROXY", url }, { "all_proxy", NULL }, { "ALL_PROXY", NULL },
        { "no_proxy", local },  { "NO_PROXY", local }, { "NODE_USE_ENV_PROXY", "1" },
    };
    for (size_t i = 0; i < COUNT(variables); i++)
        env_set(env, variables[i][0], variables[i][1]);
    for (const char *const *name = trust_variables; bundle && *name; name++)
        env_set(env, *name, bundle);
    VEC_EACH (credential, &policy->credentials) {
        env_set(env, credential->env, credential->placeholder);
        if (!credential->base_url_env)
            continue;
        AUTO(mem)
        char *base = xformat("http://127.0.0.1:%u%s", *++ports,
                             credential->base_path ? credential->base_path : "");
        env_set(env, credential->base_url_env, base);
    }
}
