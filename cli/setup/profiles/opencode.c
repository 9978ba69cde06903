/* opencode */
#include <ctype.h>

#include "cli/setup/profiles/own_setup.h"
#include "cli/setup/settings_text.h"
#include "util/text.h"

#define LOGIN ".local/share/opencode/auth.json"

/* The later count for more. */
static const char *const settings_files[] = { ".config/opencode/config.json",
                                              ".config/opencode/opencode.json",
                                              ".config/opencode/opencode.jsonc" };

/* Those whose keys the profile has. */
static const struct vendor {
    const char *provider, *variable, *host;
} vendors[] = {
    { "anthropic", "ANTHROPIC_API_KEY", "api.anthropic.com" },
    { "openai", "OPENAI_API_KEY", "api.openai.com" },
    { "google", "GOOGLE_GENERATIVE_AI_API_KEY", "generativelanguage.googleapis.com" },
    { "deepseek", "DEEPSEEK_API_KEY", "api.deepseek.com" },
    { "openrouter", "OPENROUTER_API_KEY", "openrouter.ai" },
    { "opencode", "OPENCODE_API_KEY", "opencode.ai" },
};

/* An entry of "provider" in the settings. */
struct provider {
    char *name;
    const struct vendor *vendor; /* or NULL */
    const char *key, *url;       /* as they are written, or NULL */
    char *key_variable, *url_variable;
};

struct providers {
    struct provider *items;
    size_t count, room;
};

static void providers_drop(struct providers *list)
{
    VEC_FREE(list, provider, free(provider->name), free(provider->key_variable),
             free(provider->url_variable));
}

static const struct vendor *find_vendor(const char *name)
{
    for (size_t i = 0; i < COUNT(vendors); i++)
        if (text_equal(vendors[i].provider, name))
            return &vendors[i];
    return NULL;
}

/* The caller owns both results. */
static char *own_variable(const char *provider, const char *what)
{
    char *name = xformat("WSFS_OPENCODE_%s_%s", provider, what);
    for (char *at = name; *at; at++)
        *at = isalnum((uint8_t)*at) ? (char)toupper(*at) : '_';
    return name;
}

static char *variable_in(const char *value)
{
    if (!value || !text_starts(value, "{env:") || !text_ends(value, "}"))
        return NULL;
    AUTO(mem) char *name = xmemdup(value + strlen("{env:"), strlen(value) - strlen("{env:}"));
    return word_is_variable(name) ? TAKE(name) : NULL;
}

static void list_providers(const struct document *settings, struct providers *out)
{
    AUTO(strings) struct strings names = { 0 };
    VEC_EACH (field, &settings->fields) {
        const char *name = text_starts(field->name, "provider.") ? strchr(field->name, '.') : NULL;
        const char *end = name ? strstr(name + 1, ".options.") : NULL;
        if (end && (text_equal(end, ".options.baseURL") || text_equal(end, ".options.apiKey")))
            strings_adopt(&names, xmemdup(name + 1, end - name - 1));
    }
    strings_sort(&names);
    VEC_EACH (name, &names) {
        struct provider one = { xstrdup(*name), find_vendor(*name),
                                settings_text_get(settings, "provider.%s.options.apiKey", *name),
                                settings_text_get(settings, "provider.%s.options.baseURL", *name) };
        one.key_variable = variable_in(one.key)
                               ?: one.vendor ? xstrdup(one.vendor->variable)
                                             : own_variable(*name, "KEY");
        one.url_variable = variable_in(one.url) ?: own_variable(*name, "URL");
        VEC_PUSH(out, one);
    }
}

static void add_provider(struct agent *agent, const struct provider *provider)
{
    if (provider->key && *provider->key != '{')
        agent_note(&agent->settings, provider->key_variable, provider->key);
    if (provider->url && *provider->url != '{')
        agent_note(&agent->settings, provider->url_variable, provider->url);
    const struct vendor *vendor = provider->vendor;
    if (vendor && provider->url)
        agent_put_first(&agent->base_urls, xformat("%s %s", provider->url_variable, vendor->host));
    if (vendor && !text_equal(provider->key_variable, vendor->variable))
        strings_adopt(
            &agent->keys,
            xformat("%s %s %s", provider->key_variable, vendor->host,
                    text_equal(vendor->provider, "google") ? "X-Goog-Api-Key" : "X-Api-Key"));
    if (!vendor && provider->url)
        agent_add_provider(agent, provider->key_variable, provider->url_variable);
}

/* The caller owns the result. */
static char *stored_variable(const char *provider)
{
    const struct vendor *vendor = find_vendor(provider);
    return vendor ? xstrdup(vendor->variable) : own_variable(provider, "KEY");
}

static void read_keys(struct agent *agent)
{
    for (size_t i = 0; i < COUNT(settings_files); i++) {
        AUTO(document) struct document settings = { 0 };
        AUTO(providers) struct providers providers = { 0 };
        settings_text_load(settings_files[i], &settings);
        list_providers(&settings, &providers);
        VEC_EACH (provider, &providers)
            add_provider(agent, provider);
    }
    AUTO(json) json_t *logins = agent_login(agent, LOGIN);
    const char *name;
    json_t *login;
    json_object_foreach (logins, name, login) {
        AUTO(mem) char *variable = stored_variable(name);
        if (text_equal(json_string_value(json_object_get(login, "type")) ?: "", "api"))
            agent_note(&agent->stored, variable, json_string_value(json_object_get(login, "key")));
    }
}

static void refer_to(const char *usual, struct buf *text, const char *provider, const char *option,
                     const char *variable)
{
    AUTO(mem) char *field = xformat("provider.%s.options.%s", provider, option);
    AUTO(mem) char *reference = xformat("{env:%s}", variable);
    settings_text_replace(usual, text, field, reference);
}

static void put_settings(const struct agent *agent, struct own_setup *own, const char *usual)
{
    AUTO(buf) struct buf text = { 0 };
    if (!own_setup_read(own, agent, usual, &text))
        return;
    AUTO(document) struct document settings = { 0 };
    AUTO(providers) struct providers providers = { 0 };
    settings_text_load(usual, &settings);
    list_providers(&settings, &providers);
    VEC_EACH (provider, &providers) {
        if (env_get(&agent->urls, provider->url_variable))
            refer_to(usual, &text, provider->name, "baseURL", provider->url_variable);
        if (proxy_policy_has_credential(own->setup->policy, provider->key_variable))
            refer_to(usual, &text, provider->name, "apiKey", provider->key_variable);
    }
    own_setup_put(own, HOME_TEXT, usual, buf_text(&text));
}

/* A provider of the user's own has no variable that opencode would look at. */
static void put_logins(const struct agent *agent, struct own_setup *own)
{
    AUTO(json) json_t *logins = agent_login(agent, LOGIN), *shown = json_object();
    const char *name;
    json_t *login;
    json_object_foreach (logins, name, login) {
        AUTO(mem) char *variable = stored_variable(name);
        const char *key = proxy_policy_placeholder(own->setup->policy, variable);
        if (key && !find_vendor(name))
            json_object_set_new(shown, name, json_pack("{s:s, s:s}", "type", "api", "key", key));
    }
    own_setup_claim(own, LOGIN);
    if (json_object_size(shown))
        own_setup_put_json(own, HOME_TEXT, LOGIN, shown);
}

static void furnish(const struct agent *agent, struct own_setup *own)
{
    for (size_t i = 0; i < COUNT(settings_files); i++)
        put_settings(agent, own, settings_files[i]);
    put_logins(agent, own);
}

const struct agent_program opencode_program = { "opencode", read_keys, NULL, furnish };
