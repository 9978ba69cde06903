#include "cli/agents/profiles.h"

#include "util/text.h"

#define SECTION "wsfs.agent."

#define ANTHROPIC "ANTHROPIC_API_KEY api.anthropic.com X-Api-Key"
#define OPENAI "OPENAI_API_KEY api.openai.com"
#define GEMINI "GEMINI_API_KEY generativelanguage.googleapis.com X-Goog-Api-Key"

/* The rows of wsfs.agent.PROFILE.FIELD. A field that the user sets replaces all its rows here.
 * No profile names a file of the host's: a copied OAuth login would log the host out. */
static const struct {
    const char *profile, *field, *value;
} builtin[] = {
    { "claude", "command", "claude" },
    { "claude", "key", ANTHROPIC },
    { "claude", "key", "CLAUDE_CODE_OAUTH_TOKEN api.anthropic.com" },
    { "claude", "allow", "GET,HEAD platform.claude.com/v1/oauth/hello" }, /* its first start */
    { "claude", "state", ".claude" },
    { "claude", "ca", "NODE_EXTRA_CA_CERTS" },
    { "claude", "env", "CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC=1" },

    { "codex", "command", "codex" },
    { "codex", "key", OPENAI },
    { "codex", "key", "CODEX_API_KEY api.openai.com" },
    { "codex", "state", ".codex" },
    { "codex", "ca", "CODEX_CA_CERTIFICATE" },
    { "codex", "env", "CODEX_API_KEY=$OPENAI_API_KEY" },

    { "gemini", "command", "gemini" },
    { "gemini", "key", GEMINI },
    { "gemini", "state", ".gemini" },
    { "gemini", "ca", "NODE_EXTRA_CA_CERTS" },
    { "gemini", "env", "GEMINI_CLI_TRUST_WORKSPACE=true" },

    { "aider", "command", "aider" },
    { "aider", "key", ANTHROPIC },
    { "aider", "key", OPENAI },
    { "aider", "key", GEMINI },
    { "aider", "key", "DEEPSEEK_API_KEY api.deepseek.com" },
    { "aider", "key", "OPENROUTER_API_KEY openrouter.ai" },
    { "aider", "state", ".aider" },
    { "aider", "ca", "SSL_CERT_FILE" },
    { "aider", "env", "AIDER_CHECK_UPDATE=false" },
};

static const char *const fields[] = { "command", "key", "allow", "state", "ca", "env" };

struct application {
    struct setup *setup;
    struct strings missing; /* the variables of keys that the user does not have */
    bool has_key;
};

static void split_words(const char *text, struct strings *out)
{
    while (*(text += strspn(text, " \t"))) {
        size_t len = strcspn(text, " \t");
        strings_adopt(out, xmemdup(text, len));
        text += len;
    }
}

static int set_credential(struct proxy_policy *policy, const char *name, const char *field,
                          const char *value)
{
    AUTO(mem) char *key = xformat("wsfs.credential.%s.%s", name, field);
    return proxy_policy_set(policy, key, value);
}

/* A credential that the user has set up for the variable stays as it is. */
static int apply_key(struct application *application, const char *value)
{
    struct proxy_policy *policy = application->setup->policy;
    AUTO(strings) struct strings words = { 0 };
    split_words(value, &words);
    if (words.count != 2 && words.count != 3)
        return fail(EINVAL, "write it as VARIABLE HOST [HEADER]");
    const char *variable = words.items[0], *host = words.items[1], *secret = getenv(variable);
    if (!proxy_policy_has_credential(policy, variable)) {
        if (!secret || !*secret) {
            strings_add(&application->missing, variable);
            return 0;
        }
        TRY(set_credential(policy, variable, "env", variable));
        TRY(set_credential(policy, variable, "host", host));
        if (words.count == 3)
            TRY(set_credential(policy, variable, "header", words.items[2]));
    }
    application->has_key = true;
    return proxy_policy_add_rule(policy, PROXY_ALLOW, host);
}

static int apply(struct application *application, const char *field, const char *value)
{
    struct setup *setup = application->setup;
    if (text_equal(field, "key"))
        return apply_key(application, value);
    if (text_equal(field, "allow"))
        return proxy_policy_add_rule(setup->policy, PROXY_ALLOW, value);
    if (text_equal(field, "command")) {
        strings_drop(&setup->command);
        split_words(value, &setup->command);
    } else if (text_equal(field, "state")) {
        if (*value == '/' || *value == '~')
            return fail(EINVAL, "give a directory relative to the private home");
        strings_add(&setup->home_dirs, value);
    } else if (text_equal(field, "ca")) {
        strings_adopt(&setup->defaults, xformat("%s=$SSL_CERT_FILE", value));
    } else {
        if (*value == '=' || !strchr(value, '='))
            return fail(EINVAL, "write it as NAME=VALUE");
        strings_add(&setup->defaults, value);
    }
    return 0;
}

static int check_profile(const struct config *config, const char *name)
{
    AUTO(mem) char *prefix = xformat(SECTION "%s.", name);
    bool exists = false;
    for (size_t i = 0; i < COUNT(builtin); i++)
        exists = exists || text_equal(builtin[i].profile, name);
    VEC_EACH (entry, config) {
        if (!text_starts(entry->key, prefix))
            continue;
        size_t i = 0;
        while (i < COUNT(fields) && !text_equal(entry->key + strlen(prefix), fields[i]))
            i++;
        if (i == COUNT(fields))
            return fail(EINVAL,
                        "there is no setting %s; a profile has command, key, allow, state, ca "
                        "and env",
                        entry->key);
        exists = true;
    }
    return exists ? 0
                  : fail(ENOENT,
                         "no agent profile '%s'; choose claude, codex, gemini or aider, or "
                         "define %s*",
                         name, prefix);
}

static int apply_field(struct application *application, const char *name, const char *field)
{
    AUTO(mem) char *key = xformat(SECTION "%s.%s", name, field);
    AUTO(strings) struct strings values = { 0 };
    config_get_all(&application->setup->config, key, &values);
    for (size_t i = values.count ? COUNT(builtin) : 0; i < COUNT(builtin); i++)
        if (text_equal(builtin[i].profile, name) && text_equal(builtin[i].field, field))
            strings_add(&values, builtin[i].value);
    VEC_EACH (value, &values) {
        int r = **value ? apply(application, field, *value) : 0;
        if (r < 0)
            return fail(r, "%s: %s", key, error_text(r));
    }
    return 0;
}

int profile_apply(struct setup *setup, const char *name)
{
    TRY(check_profile(&setup->config, name));
    struct application application = { setup };
    int r = 0;
    for (size_t field = 0; r >= 0 && field < COUNT(fields); field++)
        r = apply_field(&application, name, fields[field]);
    if (!application.has_key && application.missing.count) {
        struct buf warning = { 0 };
        buf_printf(&warning, "%s has no key, and so no access to its API; export", name);
        for (size_t i = 0; i < application.missing.count; i++)
            buf_printf(&warning, "%s %s", i ? " or" : "", application.missing.items[i]);
        buf_puts(&warning, ", or set up a wsfs.credential for it");
        strings_adopt(&setup->warnings, buf_take(&warning));
    }
    strings_drop(&application.missing);
    return r;
}
