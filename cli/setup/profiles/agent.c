#include "cli/setup/profiles/agent.h"

#include "cli/setup/user_files.h"
#include "util/process.h"

DEFINE_LIST_DROP(agents, agent, free(agent->name), strings_drop(&agent->keys),
                 strings_drop(&agent->base_urls), strings_drop(&agent->logins),
                 strings_drop(&agent->copies), strings_drop(&agent->settings),
                 strings_drop(&agent->stored), free(agent->key_command), strings_drop(&agent->urls))

json_t *agent_login(const struct agent *agent, const char *usual)
{
    return strings_has(&agent->logins, usual) ? user_file_json(usual) : NULL;
}

void agent_note(struct strings *variables, const char *name, const char *value)
{
    if (value && *value)
        env_set(variables, name, value);
}

void agent_put_first(struct strings *rows, char *row)
{
    strings_adopt(rows, row);
    memmove(rows->items + 1, rows->items, (rows->count - 1) * sizeof *rows->items);
    rows->items[0] = row;
}

/* It has no vendor, so its base URL stands in for a host that cannot exist. */
void agent_add_provider(struct agent *agent, const char *variable, const char *url_variable)
{
    size_t number = agent->base_urls.count;
    agent_put_first(&agent->keys, xformat("%s %zu.invalid X-Api-Key", variable, number));
    strings_adopt(&agent->base_urls, xformat("%s %zu.invalid", url_variable, number));
}
