#include "cli/agents/git_settings.h"

static const char *const copied[] = { "user.name",         "user.email",     "author.name",
                                      "author.email",      "committer.name", "committer.email",
                                      "init.defaultBranch" };

void git_settings_add(struct setup *setup, const char *key, const char *value)
{
    const char *dot = strchr(key, '.');
    buf_printf(&setup->git_config, "[%.*s]\n\t%s = \"", (int)(dot - key), key, dot + 1);
    for (; *value; value++)
        buf_printf(&setup->git_config, "%s%c", strchr("\\\"\n", *value) ? "\\" : "",
                   *value == '\n' ? 'n' : *value);
    buf_puts(&setup->git_config, "\"\n");
}

void git_settings_copy(struct setup *setup)
{
    for (size_t i = 0; i < COUNT(copied); i++) {
        const char *value = config_get(&setup->config, copied[i]);
        if (value)
            git_settings_add(setup, copied[i], value);
    }
}
