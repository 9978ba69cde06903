#include "sandbox/launch/hook_input.h"

#include "client/workspace.h"
#include "util/error.h"
#include "util/json.h"
#include "util/text.h"

int hook_check_action(const char *action)
{
    if (text_equal(action, "create") || text_equal(action, "remove"))
        return 0;
    return fail(EINVAL, "unknown hook '%s'; there are 'create' and 'remove'", action);
}

static int take_name(const char *wanted, struct hook_input *out)
{
    out->name = xstrdup(wanted);
    for (char *slash = out->name; (slash = strchr(slash, '/'));)
        *slash = '-';
    return workspace_check_name(out->name, "workspace name");
}

static int take_path(const char *given, struct hook_input *out)
{
    out->path = xstrdup(given);
    return *given == '/' ? 0 : fail(EINVAL, "worktree_path must be absolute, not '%s'", given);
}

int hook_input_parse(const char *action, const char *json, size_t len, struct hook_input *out)
{
    TRY(hook_check_action(action));
    bool creates = text_equal(action, "create");
    const char *own = creates ? "WorktreeCreate" : "WorktreeRemove";
    const char *field = creates ? "name" : "worktree_path";
    size_t mark = len >= 3 && memcmp(json, "\xef\xbb\xbf", 3) == 0 ? 3 : 0;
    json_error_t error;
    AUTO(json) json_t *input = json_loadb(json + mark, len - mark, 0, &error);
    if (!input)
        return fail(EINVAL, "the input is not JSON (%s); expected {\"%s\": \"...\"}", error.text,
                    field);
    const char *event = json_string_value(json_object_get(input, "hook_event_name"));
    if (event && !text_equal(event, own))
        return fail(EINVAL, "'wsfs hook %s' is for %s, not %s; check the harness's settings",
                    action, own, event);
    const char *value = json_string_value(json_object_get(input, field));
    if (!value)
        return fail(EINVAL, "the input needs \"%s\", a string; see 'wsfs help hook'", field);
    const char *dir = json_string_value(json_object_get(input, "cwd"));
    out->dir = dir && *dir ? xstrdup(dir) : NULL;
    return creates ? take_name(value, out) : take_path(value, out);
}

void hook_input_drop(struct hook_input *input)
{
    free(input->name);
    free(input->path);
    free(input->dir);
}
