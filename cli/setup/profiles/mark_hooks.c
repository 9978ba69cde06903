#include "cli/setup/profiles/mark_hooks.h"

int mark_hooks_add(json_t *settings, const char *event)
{
    if (!json_object_get(settings, "hooks"))
        json_object_set_new(settings, "hooks", json_object());
    json_t *hooks = json_object_get(settings, "hooks");
    if (!json_object_get(hooks, event))
        json_object_set_new(hooks, event, json_array());
    json_t *groups = json_object_get(hooks, event);
    AUTO(mem) char *present = json_is_array(groups) ? json_dumps(groups, 0) : NULL;
    if (!present || strstr(present, MARK_HOOK_COMMAND))
        return -1;
    json_array_append_new(groups, json_pack("{s:[{s:s, s:s}]}", "hooks", "type", "command",
                                            "command", MARK_HOOK_COMMAND));
    return (int)json_array_size(groups) - 1;
}
