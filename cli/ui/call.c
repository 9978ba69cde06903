#include "cli/ui/call.h"

#include "util/text.h"

void api_call_drop(struct api_call *call)
{
    strings_drop(&call->words);
    json_decref(call->body);
    json_decref(call->reply);
}

static const json_t *member(const struct api_call *call, const char *name)
{
    const json_t *value = json_object_get(call->body, name);
    return json_is_null(value) ? NULL : value;
}

int call_text(const struct api_call *call, const char *name, const char **out)
{
    const json_t *value = member(call, name);
    if (value && !json_is_string(value))
        return fail(EINVAL, "\"%s\" must be a string", name);
    *out = value ? json_string_value(value) : *out;
    return 0;
}

int call_number(const struct api_call *call, const char *name, uint64_t *out)
{
    const json_t *value = member(call, name);
    if (value && (!json_is_integer(value) || json_integer_value(value) < 0))
        return fail(EINVAL, "\"%s\" must be a whole number, 0 or more", name);
    *out = value ? (uint64_t)json_integer_value(value) : *out;
    return 0;
}

int call_flag(const struct api_call *call, const char *name, bool *out)
{
    const json_t *value = member(call, name);
    if (value && !json_is_boolean(value))
        return fail(EINVAL, "\"%s\" must be true or false", name);
    *out = value ? json_is_true(value) : *out;
    return 0;
}

int call_needed_text(const struct api_call *call, const char *name, const char **out)
{
    *out = NULL;
    TRY(call_text(call, name, out));
    return *out ? 0 : fail(EINVAL, "the request lacks \"%s\"", name);
}

int call_word_number(const struct api_call *call, size_t index, uint64_t *out)
{
    const char *word = call->words.items[index];
    return text_parse_number(word, out) < 0 ? fail(EINVAL, "'%.40s' is not a number", word) : 0;
}

void call_begin_cli(const struct api_call *call, struct cli *out)
{
    *out = (struct cli){ .json = true };
    repo_copy(call->repo, NULL, &out->repo);
    out->repo.prefix = xstrdup("");
}

int call_reply_summary(struct api_call *call, struct summary summary, const struct outcome *outcome)
{
    AUTO(json) json_t *list = summary.list = json_array();
    TRY(summary_print(&summary, outcome));
    call->reply = json_incref(json_array_get(list, 0));
    return 0;
}
