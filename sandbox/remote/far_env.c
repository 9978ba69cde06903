#include "sandbox/remote/far_env.h"

#include "sandbox/guest/paths.h"
#include "sandbox/launch/environment.h"
#include "util/text.h"

static void filter(enum target_kind kind, const struct proxy_policy *policy,
                   const struct strings *values, struct strings *out)
{
    for (char **entry = environ; *entry; entry++) {
        AUTO(mem) char *name = xmemdup(*entry, strcspn(*entry, "="));
        bool holds_one = proxy_policy_has_credential(policy, name);
        VEC_EACH (value, values)
            holds_one |= **value && strstr(*entry, *value);
        if (!holds_one || kind == TARGET_KUBE)
            strings_add(out, *entry);
    }
}

void far_env_for_transport(enum target_kind kind, const struct proxy_policy *policy,
                           struct strings *out)
{
    AUTO(strings) struct strings values = { 0 };
    proxy_policy_values(policy, &values);
    filter(kind, policy, &values, out);
}

void far_env_by_settings(enum target_kind kind, const struct config *config, struct strings *out)
{
    AUTO(proxy_policy) struct proxy_policy *policy = proxy_policy_new();
    /* A run names a setting that is malformed. */
    VEC_EACH (entry, config)
        proxy_policy_set(policy, entry->key, entry->value);
    filter(kind, policy, &(struct strings){ 0 }, out);
}

char *far_env_translate(const struct launch *launch, const char *top,
                        const struct far_report *report, const char *value)
{
    const char *home = launch->layout->host_home;
    if (path_within(value, top))
        return xformat("%s%s", report->top, value + strlen(top));
    if (home && path_within(value, home))
        return xformat("%s/%s%s", report->own, path_name(SANDBOX_HOME), value + strlen(home));
    struct buf out = { 0 };
    for (const char *at; (at = strstr(value, SANDBOX_OWN "/")); value = at + strlen(SANDBOX_OWN))
        buf_printf(&out, "%.*s%s", (int)(at - value), value, report->own);
    buf_puts(&out, value);
    return buf_take(&out);
}

/* A command may hand its own variables on, and those are home's. */
static bool is_far_sides_own(const struct remote_target *target, const char *name,
                             const char *value)
{
    static const char *const of_a_login[] = { "PATH", "USER", "LOGNAME", "SHELL" };
    for (size_t i = 0; i < COUNT(of_a_login); i++)
        if (text_equal(name, of_a_login[i]))
            return true;
    const char *homes = getenv(name);
    return target->kind != TARGET_SSH && !text_equal(name, "HOME") &&
           strcasecmp(name, "all_proxy") != 0 && !text_starts(name, "KUBERNETES_") &&
           (target->kind == TARGET_KUBE || !homes || !text_equal(homes, value));
}

void far_env_for_command(const struct launch *launch, const char *top,
                         const struct remote_target *target, const struct far_report *report,
                         struct strings *out)
{
    const struct proxy_policy *policy = launch->proxy.policy;
    AUTO(strings) struct strings own = { 0 };
    AUTO(vec) VEC(uint16_t) ports = { 0 };
    VEC_EACH (port, &report->ports)
        VEC_PUSH(&ports, *port);
    env_copy(&own, launch->env->items);
    proxy_policy_environment(policy, ports.items,
                             proxy_policy_needs_bundle(policy) ? SANDBOX_BUNDLE : NULL, &own);
    environment_add_defaults(&own, launch->defaults);
    env_set(&own, "HOME", env_get(&own, "HOME") ?: SANDBOX_HOME);
    VEC_EACH (entry, &own) {
        size_t lead = strcspn(*entry, "=") + 1;
        AUTO(mem) char *value = far_env_translate(launch, top, report, *entry + lead);
        strings_adopt(out, xformat("%.*s%s", (int)lead, *entry, value));
    }
    for (size_t i = 0; i < MIN(report->env.count, 4096); i++) {
        const char *entry = report->env.items[i], *equals = strchr(entry, '=');
        AUTO(mem) char *name = equals ? xmemdup(entry, equals - entry) : NULL;
        if (name && !env_get(out, name) && is_far_sides_own(target, name, equals + 1))
            strings_add(out, entry);
    }
    AUTO(mem)
    char *path = xformat("%s/%s:%s", report->own, path_name(SANDBOX_BIN),
                         env_get(out, "PATH") ?: "/usr/bin:/bin");
    env_set(out, "PATH", path);
    env_set(out, FAR_PATH_VARIABLE, path);
    env_set(out, SANDBOX_OWN_VARIABLE, text_equal(report->own, SANDBOX_OWN) ? NULL : report->own);
}
