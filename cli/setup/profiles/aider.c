/* aider */
#include "cli/setup/profiles/own_setup.h"
#include "cli/setup/settings_text.h"
#include "util/process.h"

#define SETTINGS ".aider.conf.yml"

/* Each setting beats its variable. */
static const struct {
    const char *setting, *variable;
} options[] = {
    { "openai-api-base", "OPENAI_API_BASE" },
    { "openai-api-key", "OPENAI_API_KEY" },
    { "anthropic-api-key", "ANTHROPIC_API_KEY" },
};

static void read_keys(struct agent *agent)
{
    AUTO(document) struct document settings = { 0 };
    settings_text_load(SETTINGS, &settings);
    for (size_t i = 0; i < COUNT(options); i++)
        agent_note(&agent->settings, options[i].variable,
                   settings_text_get(&settings, "%s", options[i].setting));
}

static void furnish(const struct agent *agent, struct own_setup *own)
{
    AUTO(buf) struct buf text = { 0 };
    if (!own_setup_read(own, agent, SETTINGS, &text))
        return;
    for (size_t i = 0; i < COUNT(options); i++) {
        const char *value =
            env_get(&agent->urls, options[i].variable)
                ?: proxy_policy_placeholder(own->setup->policy, options[i].variable);
        if (value)
            settings_text_replace(SETTINGS, &text, options[i].setting, value);
    }
    own_setup_put(own, HOME_TEXT, SETTINGS, buf_text(&text));
}

const struct agent_program aider_program = { "aider", read_keys, NULL, furnish };
