/* Gemini CLI */
#include "cli/setup/profiles/mark_hooks.h"
#include "cli/setup/profiles/own_setup.h"
#include "cli/setup/settings_text.h"

#define SETTINGS ".gemini/settings.json"
#define VARIABLES ".gemini/.env"

static void read_keys(struct agent *agent)
{
    AUTO(document) struct document variables = { 0 };
    if (strings_has(&agent->logins, VARIABLES))
        settings_text_load(VARIABLES, &variables);
    VEC_EACH (field, &variables.fields)
        if (field->kind == FIELD_KEYED)
            agent_note(&agent->stored, field->name, field->value);
}

/* The host may log in with Google, and the sandbox has only a key. */
static void furnish(const struct agent *agent, struct own_setup *own)
{
    AUTO(buf) struct buf text = { 0 };
    if (!own_setup_read(own, agent, SETTINGS, &text))
        buf_puts(&text, "{}");
    settings_text_replace(SETTINGS, &text, "security.auth.selectedType", "gemini-api-key");
    /* Settings with comments in them stay as they are. */
    AUTO(json) json_t *settings = json_loadb(buf_text(&text), text.len, 0, NULL);
    if (!json_is_object(settings)) {
        own_setup_put(own, HOME_TEXT, SETTINGS, buf_text(&text));
        return;
    }
    for (const char *const *event = ARGV("BeforeAgent", "BeforeTool", "AfterTool", "AfterAgent");
         *event; event++)
        mark_hooks_add(settings, *event);
    own_setup_put_json(own, HOME_KEYS, SETTINGS, settings);
}

const struct agent_program gemini_program = { "gemini", read_keys, NULL, furnish };
