#include "sandbox/launch/hook_mark.h"

#include "secrets/rules/words.h"
#include "util/error.h"
#include "util/text.h"

static const char *const events[MARK_KINDS] = {
    [MARK_BEGIN] = "PreToolUse BeforeTool",
    /* Another hook can make the agent go on after a Stop, so its turn lasts until the next. */
    [MARK_END] = "PostToolUse PostToolUseFailure AfterTool Stop AfterAgent",
    [MARK_TURN] = "UserPromptSubmit BeforeAgent",
    [MARK_END_TURN] = "",
};

/* These write nothing themselves, and run beside calls that do. */
static const char idle_tools[] =
    "Read Grep Glob WebFetch WebSearch TodoWrite Task Agent read_file update_plan view_image";

static const char *text_at(const json_t *object, const char *const *keys)
{
    for (; *keys; keys++)
        if (json_string_length(json_object_get(object, *keys)))
            return json_string_value(json_object_get(object, *keys));
    return NULL;
}

static void add_file(struct hook_mark *out, const char *path, size_t len, const char *top)
{
    AUTO(mem) char *given = xmemdup(path, len);
    const char *dir = text_at(out->input, ARGV("cwd"));
    AUTO(mem) char *whole = *given == '/' || !dir ? xstrdup(given) : path_join(dir, given);
    const char *inside = path_under(whole, top) ?: given;
    buf_printf(&out->text, " %s", inside);
    if (!out->path.len && *inside != '/')
        buf_puts(&out->path, inside);
}

/* Codex's patches name each file on a line such as "*** Update File: PATH". */
static void add_patched_files(struct hook_mark *out, const char *patch, const char *top)
{
    static const char sign[] = " File: ";
    enum {
        NAMED_MAX = 20
    };
    size_t named = 0;
    for (const char *at = patch; named < NAMED_MAX && (at = strstr(at, "\n*** ")); at++) {
        const char *path = at + strlen("\n*** ");
        path += strcspn(path, " \n");
        if (!text_starts(path, sign))
            continue;
        path += strlen(sign);
        add_file(out, path, strcspn(path, "\r\n"), top);
        named++;
    }
}

static void describe_call(struct hook_mark *out, const char *tool, const char *top)
{
    const json_t *input = json_object_get(out->input, "tool_input");
    const char *command = text_at(input, ARGV("command", "cmd", "patchText"));
    const char *file = text_at(input, ARGV("file_path", "filePath", "notebook_path", "path"));
    buf_puts(&out->text, tool);
    if (command && text_starts(command, "*** Begin Patch")) {
        add_patched_files(out, command, top);
    } else if (command) {
        buf_printf(&out->text, ": %s", command);
        out->mark.command = command;
    } else if (file) {
        add_file(out, file, strlen(file), top);
    }
    out->mark.text = out->text.data;
    out->mark.path = out->path.data;
}

int hook_mark_parse(const char *json, size_t len, const char *top, struct hook_mark *out)
{
    AUTO(mem) char *mended = xmemdup(json, len);
    json_error_t error;
    json_mend_surrogates(mended, len);
    out->input = json_loadb(mended, len, JSON_ALLOW_NUL | JSON_DECODE_INT_AS_REAL, &error);
    const char *event = text_at(out->input, ARGV("hook_event_name"));
    if (!event)
        return fail(EINVAL, "the hook's input must be JSON with a \"hook_event_name\"");
    enum mark_kind kind = 0;
    while (kind < MARK_KINDS && !word_in(event, strlen(event), events[kind]))
        kind++;
    const char *tool = text_at(out->input, ARGV("tool_name")) ?: "A tool";
    if (kind == MARK_KINDS || word_in(tool, strlen(tool), idle_tools))
        return 0;
    out->mark = (struct step_mark){ kind, text_at(out->input, ARGV("prompt")),
                                    text_at(out->input, ARGV("tool_use_id")), .from_hook = true };
    out->mark.rests = word_in(event, strlen(event), "Stop AfterAgent");
    if (kind == MARK_BEGIN)
        describe_call(out, tool, top);
    return 1;
}

void hook_mark_drop(struct hook_mark *hook)
{
    json_decref(hook->input);
    buf_drop(&hook->text);
    buf_drop(&hook->path);
}
