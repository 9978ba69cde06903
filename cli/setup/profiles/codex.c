/* Codex */
#include <nettle/sha2.h>

#include "cli/setup/profiles/mark_hooks.h"
#include "cli/setup/profiles/own_setup.h"
#include "cli/setup/settings_text.h"
#include "cli/setup/user_files.h"
#include "util/encode.h"
#include "util/text.h"

#define SETTINGS ".codex/config.toml"
#define LOGIN ".codex/auth.json"
#define HOOKS ".codex/hooks.json"
#define ACCOUNT_CLAIM "https://api.openai.com/auth"
/* For the model provider that the user's settings define and choose. */
#define PROVIDER_KEY "WSFS_CODEX_KEY"
#define PROVIDER_URL "WSFS_CODEX_URL"

static const struct subscription subscription = {
    LOGIN,
    "WSFS_CODEX_LOGIN",
    "chatgpt.com",
    { "tokens", "access_token", NULL, "start codex on the host, which renews it" },
    ARGV("GET,POST chatgpt.com/backend-api/codex/responses",
         "POST chatgpt.com/backend-api/codex/responses/compact",
         "GET chatgpt.com/backend-api/codex/models",
         "GET chatgpt.com/backend-api/wham/accounts/check"), /* where inference is to go */
};

static const char *chosen_provider(const struct document *settings)
{
    const char *profile = settings_text_get(settings, "profile");
    return settings_text_get(settings, "profiles.%s.model_provider", profile ?: "")
               ?: settings_text_get(settings, "model_provider")
               ?: "openai";
}

static void read_keys(struct agent *agent)
{
    AUTO(document) struct document settings = { 0 };
    settings_text_load(SETTINGS, &settings);
    AUTO(json) json_t *login = agent_login(agent, LOGIN);
    const char *mode = json_string_value(json_object_get(login, "auth_mode"));
    if (mode ? text_equal(mode, "apikey") : !json_is_object(json_object_get(login, "tokens")))
        agent_note(&agent->stored, "OPENAI_API_KEY",
                   json_string_value(json_object_get(login, "OPENAI_API_KEY")));
    agent_note(&agent->settings, "OPENAI_BASE_URL",
               settings_text_get(&settings, "openai_base_url"));

    AUTO(mem) char *table = xformat("model_providers.%s", chosen_provider(&settings));
    const char *url = settings_text_get(&settings, "%s.base_url", table);
    const char *variable = settings_text_get(&settings, "%s.env_key", table);
    const char *token = settings_text_get(&settings, "%s.experimental_bearer_token", table);
    if (!url)
        return;
    agent_note(&agent->settings, PROVIDER_URL, url);
    agent_note(&agent->settings, PROVIDER_KEY, token);
    /* Nothing goes to the vendor then. A provider without a key of its own may want the usual. */
    const char *usual = settings_text_get(&settings, "%s.requires_openai_auth", table);
    if (!variable || !word_is_variable(variable))
        variable = !token && text_equal(usual ?: "", "true") ? "OPENAI_API_KEY" : PROVIDER_KEY;
    AUTO(strings) struct strings rows = agent->keys;
    agent->keys = (struct strings){ 0 };
    VEC_EACH (row, &rows)
        if (!strstr(*row, " api.openai.com"))
            strings_add(&agent->keys, *row);
    agent_add_provider(agent, variable, PROVIDER_URL);
}

static void set_text(struct buf *toml, const char *key, const char *text)
{
    AUTO(mem) char *quoted = settings_text_quote(text);
    settings_text_set(toml, "", key, quoted);
}

static void replace_of_provider(struct buf *toml, const char *provider, const char *key,
                                const char *value)
{
    AUTO(mem) char *field = xformat("model_providers.%s.%s", provider, key);
    if (value)
        settings_text_replace(SETTINGS, toml, field, value);
}

/* Codex runs a hook only once its settings have this digest of it. */
static void trust_hook(const char *file, const char *event, int group, struct buf *toml)
{
    AUTO(mem)
    char *identity = xformat(
        "{\"event_name\":\"%s\",\"hooks\":[{\"async\":false,\"command\":\"" MARK_HOOK_COMMAND
        "\",\"timeout\":600,\"type\":\"command\"}]}",
        event);
    struct sha256_ctx hash;
    uint8_t digest[SHA256_DIGEST_SIZE];
    sha256_init(&hash);
    sha256_update(&hash, strlen(identity), (const uint8_t *)identity);
    sha256_digest(&hash, sizeof digest, digest);
    AUTO(mem) char *name = xformat("%s:%s:%d:0", file, event, group);
    AUTO(mem) char *key = settings_text_quote(name);
    /* The user may once have had a hook in that place. */
    char *stale = strstr(buf_text(toml), key);
    if (stale)
        stale[1] = '-';
    buf_printf(toml, "\n[hooks.state.%s]\ntrusted_hash = \"sha256:", key);
    text_hex(toml, digest, sizeof digest);
    buf_puts(toml, "\"\n");
}

static void put_hooks(const struct agent *agent, struct own_setup *own, struct buf *toml)
{
    static const char *const events[][2] = { { "UserPromptSubmit", "user_prompt_submit" },
                                             { "PreToolUse", "pre_tool_use" },
                                             { "PostToolUse", "post_tool_use" },
                                             { "Stop", "stop" } };
    AUTO(json) json_t *hooks = own_setup_read_json(own, agent, HOOKS, NULL);
    AUTO(mem) char *place = user_file_place(HOOKS, &own->setup->env);
    AUTO(mem) char *file = path_join(layout_home(&own->setup->layout), place);
    for (size_t i = 0; i < COUNT(events); i++) {
        int group = mark_hooks_add(hooks, events[i][0]);
        if (group >= 0)
            trust_hook(file, events[i][1], group, toml);
    }
    own_setup_put_json(own, HOME_TEXT, HOOKS, hooks);
}

static void put_settings(const struct agent *agent, struct own_setup *own)
{
    AUTO(buf) struct buf toml = { 0 };
    AUTO(document) struct document settings = { 0 };
    own_setup_read(own, agent, SETTINGS, &toml);
    settings_text_parse(SETTINGS, &toml, &settings);
    const char *provider = chosen_provider(&settings),
               *url = env_get(&agent->urls, "OPENAI_BASE_URL");
    if (url)
        set_text(&toml, "openai_base_url", url);
    replace_of_provider(&toml, provider, "base_url", env_get(&agent->urls, PROVIDER_URL));
    replace_of_provider(&toml, provider, "experimental_bearer_token",
                        proxy_policy_placeholder(own->setup->policy, PROVIDER_KEY));
    set_text(&toml, "cli_auth_credentials_store", "file");
    settings_text_set(&toml, "", "check_for_update_on_startup", "false");
    /* Its server would copy the whole program into each home, and serve later runs through the
     * proxy of the first. */
    settings_text_set(&toml, "features", "daemon_auto_start", "false");
    /* It would take the key to chatgpt.com, and wait ten seconds for that at each start. */
    if (!agent->is_subscribed && !agent->urls.count)
        settings_text_set(&toml, "features", "api_key_model_discovery", "false");

    const char *trust =
        settings_text_get(&settings, "projects.%s.trust_level", own->repo->worktree);
    AUTO(mem) char *project = settings_text_quote(own->repo->worktree);
    AUTO(mem) char *level = settings_text_quote(trust ?: "trusted");
    settings_text_remove(&toml, "projects");
    buf_printf(&toml, "\n[projects.%s]\ntrust_level = %s\n", project, level);
    put_hooks(agent, own, &toml);
    own_setup_put(own, HOME_TEXT, SETTINGS, toml.data);
}

/* A JSON Web Token that nobody has signed. The caller owns it. */
static char *make_id_token(const json_t *claims)
{
    AUTO(mem) char *text = json_dumps(claims, JSON_COMPACT);
    const char *const parts[] = { "{\"alg\":\"none\"}", text ?: "{}", "wsfs" };
    struct buf token = { 0 };
    for (size_t i = 0; i < COUNT(parts); i++) {
        AUTO(buf) struct buf part = { 0 };
        encode_base64(parts[i], strlen(parts[i]), &part);
        buf_puts(&token, i ? "." : "");
        for (const char *at = buf_text(&part); *at && *at != '='; at++)
            buf_add(&token, *at == '+' ? "-" : *at == '/' ? "_" : at, 1);
    }
    return buf_take(&token);
}

/* In this mode Codex leaves renewal to others. It needs the account's id and plan. */
static json_t *describe_subscription(const struct agent *agent, const char *placeholder)
{
    AUTO(json) json_t *login = agent_login(agent, LOGIN);
    const json_t *tokens = json_object_get(login, "tokens");
    AUTO(json)
    json_t *real = login_claims(json_string_value(json_object_get(tokens, "id_token")) ?: "");
    const json_t *account = json_object_get(real, ACCOUNT_CLAIM);
    json_t *id = json_object_get(tokens, "account_id");
    AUTO(json)
    json_t *claims = json_pack("{s:{s:O*, s:O*}}", ACCOUNT_CLAIM, "chatgpt_account_id", id,
                               "chatgpt_plan_type", json_object_get(account, "chatgpt_plan_type"));
    AUTO(mem) char *id_token = make_id_token(claims);
    return json_pack("{s:s, s:{s:s, s:s, s:s, s:O*}, s:s}", "auth_mode", "chatgptAuthTokens",
                     "tokens", "id_token", id_token, "access_token", placeholder, "refresh_token",
                     "", "account_id", id, "last_refresh", "2000-01-01T00:00:00Z");
}

/* Its interactive mode takes no key from a variable. */
static void put_login(const struct agent *agent, struct own_setup *own)
{
    const struct proxy_policy *policy = own->setup->policy;
    const char *key = proxy_policy_placeholder(policy, "CODEX_API_KEY")
                          ?: proxy_policy_placeholder(policy, "OPENAI_API_KEY");
    const char *token = proxy_policy_placeholder(policy, subscription.variable);
    AUTO(json)
    json_t *login = token ? describe_subscription(agent, token)
                    : key ? json_pack("{s:s, s:s}", "auth_mode", "apikey", "OPENAI_API_KEY", key)
                          : NULL;
    own_setup_claim(own, LOGIN);
    if (login)
        own_setup_put_json(own, HOME_TEXT, LOGIN, login);
}

static void furnish(const struct agent *agent, struct own_setup *own)
{
    put_settings(agent, own);
    put_login(agent, own);
    /* It unpacks these itself, for its own version. */
    strings_add(&own->handled, ".codex/skills/.system");
}

const struct agent_program codex_program = { "codex", read_keys, &subscription, furnish };
