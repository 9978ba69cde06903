#include "cli/setup/profiles/profiles.h"

#include "cli/setup/profiles/agent_keys.h"
#include "secrets/rules/words.h"
#include "util/text.h"

#define SECTION "wsfs.agent."

#define ANTHROPIC "ANTHROPIC_API_KEY api.anthropic.com X-Api-Key"
#define OPENAI "OPENAI_API_KEY api.openai.com"
#define GEMINI "GEMINI_API_KEY generativelanguage.googleapis.com X-Goog-Api-Key"
#define DEEPSEEK "DEEPSEEK_API_KEY api.deepseek.com"
#define OPENROUTER "OPENROUTER_API_KEY openrouter.ai"
#define ANTHROPIC_URL "ANTHROPIC_BASE_URL api.anthropic.com"
#define OPENAI_URL "OPENAI_BASE_URL api.openai.com"

/* The rows of wsfs.agent.PROFILE.FIELD. A field that the user sets replaces all its rows here.
 * A `login` is read on the host and never copied: a copy that renewed itself would log the host
 * out.
 */
static const struct row {
    const char *profile, *field, *value;
} builtin[] = {
    { "claude", "command", "claude" },
    { "claude", "resume", "claude --continue" },
    { "claude", "resumeBatch", "claude --continue -p" },
    { "claude", "key", ANTHROPIC },
    { "claude", "key", "ANTHROPIC_AUTH_TOKEN api.anthropic.com" },
    { "claude", "key", "CLAUDE_CODE_OAUTH_TOKEN api.anthropic.com" },
    { "claude", "baseUrl", ANTHROPIC_URL },
    { "claude", "login", ".claude/.credentials.json" },
    { "claude", "login", ".claude.json" },
    { "claude", "allow", "GET,HEAD platform.claude.com/v1/oauth/hello" }, /* its first start */
    { "claude", "state", ".claude" },
    { "claude", "ca", "NODE_EXTRA_CA_CERTS" },
    { "claude", "env", "CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC=1" },
    { "claude", "copy", ".claude.json" },
    { "claude", "copy", ".claude/settings.json" },
    { "claude", "copy", ".claude/keybindings.json" },
    { "claude", "copy", ".claude/*.md" },
    { "claude", "copy", ".claude/*.sh" },
    { "claude", "copy", ".claude/*.py" },
    { "claude", "copy", ".claude/*.js" },
    { "claude", "copy", ".claude/rules" },
    { "claude", "copy", ".claude/skills" },
    { "claude", "copy", ".claude/commands" },
    { "claude", "copy", ".claude/agents" },
    { "claude", "copy", ".claude/hooks" },
    { "claude", "copy", ".claude/scripts" },
    { "claude", "copy", ".claude/output-styles" },
    { "claude", "copy", ".claude/themes" },
    { "claude", "copy", ".claude/plugins/installed_plugins.json" },
    { "claude", "copy", ".claude/plugins/known_marketplaces.json" },
    { "claude", "copy", ".claude/plugins/cache" },
    { "claude", "copy", ".claude/plugins/marketplaces" },

    { "codex", "command", "codex" },
    { "codex", "resume", "codex resume --last --include-non-interactive" },
    { "codex", "resumeBatch", "codex exec resume --last" },
    { "codex", "key", OPENAI },
    { "codex", "key", "CODEX_API_KEY api.openai.com" },
    { "codex", "baseUrl", OPENAI_URL },
    { "codex", "login", ".codex/auth.json" },
    { "codex", "state", ".codex" },
    { "codex", "ca", "CODEX_CA_CERTIFICATE" },
    { "codex", "env", "CODEX_API_KEY=$OPENAI_API_KEY" },
    { "codex", "copy", ".codex/config.toml" },
    { "codex", "copy", ".codex/*.config.toml" },
    { "codex", "copy", ".codex/hooks.json" },
    { "codex", "copy", ".codex/*.md" },
    { "codex", "copy", ".codex/rules" },
    { "codex", "copy", ".codex/skills" },
    { "codex", "copy", ".codex/prompts" },
    { "codex", "copy", ".codex/agents" },
    { "codex", "copy", ".codex/hooks" },
    { "codex", "copy", ".codex/plugins/cache" },
    { "codex", "copy", ".agents/skills" },

    { "opencode", "command", "opencode" },
    { "opencode", "resume", "opencode --continue --prompt" },
    { "opencode", "resumeBatch", "opencode run --continue" },
    { "opencode", "key", ANTHROPIC },
    { "opencode", "key", OPENAI },
    { "opencode", "key", GEMINI },
    { "opencode", "key",
      "GOOGLE_GENERATIVE_AI_API_KEY generativelanguage.googleapis.com X-Goog-Api-Key" },
    { "opencode", "key", DEEPSEEK },
    { "opencode", "key", OPENROUTER },
    { "opencode", "key", "OPENCODE_API_KEY opencode.ai X-Api-Key" },
    { "opencode", "baseUrl", ANTHROPIC_URL },
    { "opencode", "baseUrl", OPENAI_URL },
    { "opencode", "login", ".local/share/opencode/auth.json" },
    { "opencode", "allow", "GET models.opencode.ai/api.json" }, /* its list of models */
    { "opencode", "state", ".local/share/opencode" },
    { "opencode", "ca", "NODE_EXTRA_CA_CERTS" },
    { "opencode", "env", "OPENCODE_DISABLE_AUTOUPDATE=1" },
    { "opencode", "copy", ".config/opencode/config.json" },
    { "opencode", "copy", ".config/opencode/opencode.json" },
    { "opencode", "copy", ".config/opencode/opencode.jsonc" },
    { "opencode", "copy", ".config/opencode/tui.json" },
    { "opencode", "copy", ".config/opencode/tui.jsonc" },
    { "opencode", "copy", ".config/opencode/*.md" },
    { "opencode", "copy", ".config/opencode/agent" },
    { "opencode", "copy", ".config/opencode/agents" },
    { "opencode", "copy", ".config/opencode/command" },
    { "opencode", "copy", ".config/opencode/commands" },
    { "opencode", "copy", ".config/opencode/modes" },
    { "opencode", "copy", ".config/opencode/skill" },
    { "opencode", "copy", ".config/opencode/skills" },
    { "opencode", "copy", ".config/opencode/prompts" },
    { "opencode", "copy", ".config/opencode/plugin" },
    { "opencode", "copy", ".config/opencode/plugins" },
    { "opencode", "copy", ".config/opencode/tool" },
    { "opencode", "copy", ".config/opencode/tools" },
    { "opencode", "copy", ".config/opencode/themes" },
    { "opencode", "copy", ".config/opencode/package.json" },
    { "opencode", "copy", ".config/opencode/package-lock.json" },
    { "opencode", "copy", ".config/opencode/node_modules" },
    { "opencode", "copy", ".claude/CLAUDE.md" },
    { "opencode", "copy", ".claude/skills" },
    { "opencode", "copy", ".agents/skills" },

    { "gemini", "command", "gemini" },
    { "gemini", "resume", "gemini --resume latest -i" },
    { "gemini", "resumeBatch", "gemini --resume latest -p" },
    { "gemini", "key", GEMINI },
    { "gemini", "baseUrl", "GOOGLE_GEMINI_BASE_URL generativelanguage.googleapis.com" },
    { "gemini", "login", ".gemini/.env" },
    { "gemini", "state", ".gemini" },
    { "gemini", "ca", "NODE_EXTRA_CA_CERTS" },
    { "gemini", "env", "GEMINI_CLI_TRUST_WORKSPACE=true" },
    { "gemini", "env", "GEMINI_SANDBOX=false" },
    { "gemini", "copy", ".gemini/settings.json" },
    { "gemini", "copy", ".gemini/*.md" },
    { "gemini", "copy", ".gemini/commands" },
    { "gemini", "copy", ".gemini/skills" },
    { "gemini", "copy", ".gemini/agents" },
    { "gemini", "copy", ".gemini/policies" },
    { "gemini", "copy", ".gemini/extensions" },
    { "gemini", "copy", ".agents/skills" },

    { "aider", "command", "aider" },
    { "aider", "resumeBatch", "aider --restore-chat-history --message" },
    { "aider", "key", ANTHROPIC },
    { "aider", "key", OPENAI },
    { "aider", "key", GEMINI },
    { "aider", "key", DEEPSEEK },
    { "aider", "key", OPENROUTER },
    { "aider", "baseUrl", "ANTHROPIC_API_BASE api.anthropic.com" },
    { "aider", "baseUrl", ANTHROPIC_URL },
    { "aider", "baseUrl", "OPENAI_API_BASE api.openai.com" },
    { "aider", "baseUrl", OPENAI_URL },
    { "aider", "baseUrl", "GEMINI_API_BASE generativelanguage.googleapis.com" },
    { "aider", "baseUrl", "DEEPSEEK_API_BASE api.deepseek.com" },
    { "aider", "baseUrl", "OPENROUTER_API_BASE openrouter.ai" },
    { "aider", "state", ".aider" },
    { "aider", "ca", "SSL_CERT_FILE" },
    { "aider", "env", "AIDER_CHECK_UPDATE=false" },
    { "aider", "copy", ".aider.conf.yml" },
    { "aider", "copy", ".aider.model.settings.yml" },
    { "aider", "copy", ".aider.model.metadata.json" },
};

static const struct agent_program *const programs[] = { &aider_program, &claude_program,
                                                        &gemini_program, &codex_program,
                                                        &opencode_program };

static const char *const fields[] = { "command", "resume", "resumeBatch", "key", "baseUrl", "login",
                                      "allow",   "state",  "ca",          "env", "copy" };

void profile_list_builtin(const char *name, const char *field, struct strings *out)
{
    for (const struct row *row = builtin; row < builtin + COUNT(builtin); row++)
        if ((!name || text_equal(row->profile, name)) && text_equal(row->field, field))
            strings_add(out, row->value);
}

static int add_words(struct strings *rows, const char *value, size_t most, const char *form)
{
    AUTO(strings) struct strings words = { 0 };
    agent_keys_split(value, &words);
    if (words.count < 2 || words.count > most || !word_is_variable(words.items[0]))
        return fail(EINVAL, "write it as %s", form);
    strings_add(rows, value);
    return 0;
}

static int add_login(struct agent *agent, const char *value)
{
    AUTO(strings) struct strings known = { 0 };
    profile_list_builtin(agent->name, "login", &known);
    if (!strings_has(&known, value))
        return fail(EINVAL, "wsfs cannot read a login from there; leave it empty to use none");
    strings_add(&agent->logins, value);
    return 0;
}

static int add_copy(struct agent *agent, const char *value)
{
    value += text_starts(value, "~/") ? 2 : 0;
    AUTO(mem) char *path = xmemdup(value, strlen(value) - text_ends(value, "/"));
    AUTO(mem) char *framed = xformat("/%s/", path);
    if (strstr(framed, "//") || strstr(framed, "/./") || strstr(framed, "/../") || *path == '~')
        return fail(EINVAL, "give a path inside your home, such as .claude/skills");
    strings_adopt(&agent->copies, TAKE(path));
    return 0;
}

static int apply(struct setup *setup, struct agent *agent, const char *field, const char *value)
{
    if (text_equal(field, "key"))
        return add_words(&agent->keys, value, 3, "VARIABLE HOST [HEADER]");
    if (text_equal(field, "baseUrl"))
        return add_words(&agent->base_urls, value, 2, "VARIABLE HOST");
    if (text_equal(field, "login"))
        return add_login(agent, value);
    if (text_equal(field, "copy"))
        return add_copy(agent, value);
    if (text_equal(field, "allow"))
        return proxy_policy_add_rule(setup->policy, PROXY_ALLOW, value);
    struct strings *command = text_equal(field, "command")       ? &setup->command
                              : text_equal(field, "resume")      ? &setup->resume
                              : text_equal(field, "resumeBatch") ? &setup->resume_batch
                                                                 : NULL;
    if (command) {
        strings_drop(command);
        agent_keys_split(value, command);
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
        while (i < COUNT(fields) && strcasecmp(entry->key + strlen(prefix), fields[i]) != 0)
            i++;
        if (i == COUNT(fields))
            return fail(EINVAL,
                        "there is no setting %s; a profile has command, resume, resumeBatch, "
                        "key, baseUrl, login, allow, state, ca, env and copy",
                        entry->key);
        exists = true;
    }
    return exists ? 0
                  : fail(ENOENT,
                         "no agent profile '%s'; choose claude, codex, opencode, gemini or aider, "
                         "or define %s*",
                         name, prefix);
}

static int apply_field(struct setup *setup, struct agent *agent, const char *field)
{
    AUTO(mem) char *key = xformat(SECTION "%s.%s", agent->name, field);
    AUTO(strings) struct strings values = { 0 };
    config_get_all(&setup->config, key, &values);
    if (!values.count)
        profile_list_builtin(agent->name, field, &values);
    VEC_EACH (value, &values) {
        int r = **value ? apply(setup, agent, field, *value) : 0;
        if (r < 0)
            return fail(r, "%s: %s", key, error_text(r));
    }
    return 0;
}

int profile_apply(struct setup *setup, const char *name)
{
    TRY(check_profile(&setup->config, name));
    VEC_PUSH(&setup->agents, (struct agent){ xstrdup(name) });
    struct agent *agent = &setup->agents.items[setup->agents.count - 1];
    for (size_t field = 0; field < COUNT(fields); field++)
        TRY(apply_field(setup, agent, fields[field]));
    for (size_t i = 0; i < COUNT(programs); i++)
        if (text_equal(programs[i]->profile, name))
            agent->program = programs[i];
    if (agent->program)
        agent->program->read(agent);
    int r = agent_keys_bind(setup, agent);
    return r < 0 ? fail(r, SECTION "%s.key: %s", name, error_text(r)) : 0;
}
