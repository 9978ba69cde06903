/* Claude Code */
#include "cli/setup/profiles/mark_hooks.h"
#include "cli/setup/profiles/own_setup.h"
#include "cli/setup/user_files.h"
#include "util/text.h"

#define SETTINGS ".claude/settings.json"
#define STATE ".claude.json"
#define PLUGINS ".claude/plugins/installed_plugins.json"
#define MARKETPLACES ".claude/plugins/known_marketplaces.json"

enum {
    KEY_TAIL = 20, /* how much of a key it notes, once a person has approved it */
};

static const struct subscription subscription = {
    ".claude/.credentials.json",
    "CLAUDE_CODE_OAUTH_TOKEN",
    "api.anthropic.com",
    { "claudeAiOauth", "accessToken", "expiresAt", "start claude on the host, which renews it" },
    ARGV("POST api.anthropic.com/v1/messages", "POST api.anthropic.com/v1/messages/count_tokens",
         "GET api.anthropic.com/v1/models",
         "GET api.anthropic.com/api/claude_code/policy_limits"), /* what the account forbids */
};

/* All that comes from STATE, which is mostly the account and the history of every project. */
static const char *const preferences[] = { "mcpServers",
                                           "theme",
                                           "editorMode",
                                           "verbose",
                                           "autoCompactEnabled",
                                           "preferredNotifChannel",
                                           "respectGitignore",
                                           "bypassPermissionsModeAccepted",
                                           NULL };
static const char *const project_preferences[] = { "mcpServers",
                                                   "allowedTools",
                                                   "enabledMcpjsonServers",
                                                   "disabledMcpjsonServers",
                                                   "disabledMcpServers",
                                                   "hasClaudeMdExternalIncludesApproved",
                                                   "hasClaudeMdExternalIncludesWarningShown",
                                                   NULL };

/* Only the user's own settings count: a project's could send the key anywhere. */
static void read_keys(struct agent *agent)
{
    AUTO(json) json_t *settings = user_file_json(SETTINGS);
    const char *name, *helper = json_string_value(json_object_get(settings, "apiKeyHelper"));
    json_t *value;
    json_object_foreach (json_object_get(settings, "env"), name, value)
        agent_note(&agent->settings, name, json_string_value(value));
    if (helper && *helper && agent->logins.count)
        agent->key_command = xstrdup(helper);

    AUTO(json) json_t *login = agent_login(agent, subscription.file);
    bool has_other = helper || json_object_get(login, subscription.format.object) ||
                     getenv("ANTHROPIC_AUTH_TOKEN") || getenv(subscription.variable) ||
                     env_get(&agent->settings, "ANTHROPIC_AUTH_TOKEN");
    AUTO(json) json_t *state = has_other ? NULL : agent_login(agent, STATE);
    agent_note(&agent->stored, "ANTHROPIC_API_KEY",
               json_string_value(json_object_get(state, "primaryApiKey")));
}

static json_t *pick_keys(const json_t *from, const char *const *keys)
{
    json_t *picked = json_object();
    for (; *keys; keys++)
        if (json_object_get(from, *keys))
            json_object_set(picked, *keys, json_object_get(from, *keys));
    return picked;
}

static json_t *pick_state(const struct own_setup *own, json_t *whole)
{
    const json_t *project =
        json_object_get(json_object_get(whole, "projects"), own->repo->worktree);
    json_t *picked = pick_keys(whole, preferences);
    json_object_set_new(picked, "project", pick_keys(project, project_preferences));
    return picked;
}

static void put_state(const struct agent *agent, struct own_setup *own)
{
    AUTO(json) json_t *state = own_setup_read_json(own, agent, STATE, pick_state);
    json_t *project = json_incref(json_object_get(state, "project")) ?: json_object();
    json_t *projects = json_object();
    json_object_del(state, "project");
    json_object_set_new(project, "hasTrustDialogAccepted", json_true());
    json_object_set_new(projects, own->repo->worktree, project);
    json_object_set_new(state, "projects", projects);
    json_object_set_new(state, "hasCompletedOnboarding", json_true());
    const char *key = proxy_policy_placeholder(own->setup->policy, "ANTHROPIC_API_KEY");
    if (key)
        json_object_set_new(state, "customApiKeyResponses",
                            json_pack("{s:[s], s:[]}", "approved",
                                      key + strlen(key) - MIN(strlen(key), KEY_TAIL), "rejected"));
    own_setup_put_json(own, HOME_KEYS, STATE, state);
}

/* Its settings beat its variables, and those hold the placeholders and the base URL. */
static void put_settings(const struct agent *agent, struct own_setup *own)
{
    AUTO(json) json_t *settings = own_setup_read_json(own, agent, SETTINGS, NULL);
    json_t *env = json_object_get(settings, "env");
    VEC_EACH (entry, &agent->settings) {
        AUTO(mem) char *name = xmemdup(*entry, strcspn(*entry, "="));
        if (env_get(&agent->urls, name) || proxy_policy_has_credential(own->setup->policy, name) ||
            strcasecmp(name, "http_proxy") == 0 || strcasecmp(name, "https_proxy") == 0 ||
            strcasecmp(name, "no_proxy") == 0 || text_equal(name, "NODE_EXTRA_CA_CERTS"))
            json_object_del(env, name);
    }
    json_object_del(settings, "apiKeyHelper");
    json_object_del(settings, "forceLoginMethod");
    json_object_del(settings, "forceLoginOrgUUID");
    for (const char *const *event =
             ARGV("UserPromptSubmit", "PreToolUse", "PostToolUse", "PostToolUseFailure", "Stop");
         *event; event++)
        mark_hooks_add(settings, *event);
    own_setup_put_json(own, HOME_KEYS, SETTINGS, settings);
}

/* A plugin may have been installed for one project alone. */
static void put_plugins(const struct agent *agent, struct own_setup *own)
{
    AUTO(json) json_t *installed = own_setup_read_json(own, agent, PLUGINS, NULL);
    json_t *plugins = json_object_get(installed, "plugins"), *copies;
    const char *name;
    void *next;
    json_object_foreach_safe(plugins, next, name, copies)
    {
        for (size_t i = json_array_size(copies); i--;) {
            const json_t *path = json_object_get(json_array_get(copies, i), "projectPath");
            if (json_is_string(path) && !path_within(json_string_value(path), own->repo->worktree))
                json_array_remove(copies, i);
        }
        if (json_is_array(copies) && !json_array_size(copies))
            json_object_del(plugins, name);
    }
    AUTO(json) json_t *marketplaces = own_setup_read_json(own, agent, MARKETPLACES, NULL);
    if (!json_object_size(installed))
        json_object_update_new(installed, json_pack("{s:i, s:{}}", "version", 2, "plugins"));
    own_setup_put_json(own, HOME_KEYS, PLUGINS, installed);
    own_setup_put_json(own, HOME_KEYS, MARKETPLACES, marketplaces);
}

static void furnish(const struct agent *agent, struct own_setup *own)
{
    put_state(agent, own);
    put_settings(agent, own);
    put_plugins(agent, own);
    /* It chooses its models by the plan. */
    AUTO(json) json_t *login = agent->is_subscribed ? agent_login(agent, subscription.file) : NULL;
    const json_t *account = json_object_get(login, subscription.format.object);
    agent_note(&own->setup->defaults, "CLAUDE_CODE_SUBSCRIPTION_TYPE",
               json_string_value(json_object_get(account, "subscriptionType")));
    agent_note(&own->setup->defaults, "CLAUDE_CODE_RATE_LIMIT_TIER",
               json_string_value(json_object_get(account, "rateLimitTier")));
}

const struct agent_program claude_program = { "claude", read_keys, &subscription, furnish };
