#include "cli/mcp/params.h"

#include "util/error.h"
#include "util/text.h"

static json_t *type_schema(const struct param *param)
{
    switch (param->type) {
    case PARAM_TEXTS:
        return json_pack("{s:s, s:{s:s}}", "type", "array", "items", "type", "string");
    case PARAM_FLAG:
        return json_pack("{s:s}", "type", "boolean");
    case PARAM_NUMBER:
        return json_pack("{s:s, s:i, s:I}", "type", "integer", "minimum", 1, "maximum",
                         (json_int_t)param->most);
    default:
        return json_pack("{s:s}", "type", "string");
    }
}

json_t *params_schema(const struct param *params)
{
    json_t *properties = json_object(), *required = json_array();
    for (const struct param *param = params; param->name; param++) {
        json_t *schema = type_schema(param);
        json_object_set_new(schema, "description", json_string(param->help));
        json_object_set_new(properties, param->name, schema);
        if (param->required)
            json_array_append_new(required, json_string(param->name));
    }
    return json_pack("{s:s, s:o, s:o, s:b}", "type", "object", "properties", properties, "required",
                     required, "additionalProperties", false);
}

static bool is_text(const json_t *value)
{
    return json_is_string(value) && strlen(json_string_value(value)) == json_string_length(value);
}

static bool are_texts(const json_t *value)
{
    for (size_t i = 0; i < json_array_size(value); i++)
        if (!is_text(json_array_get(value, i)))
            return false;
    return json_is_array(value);
}

static int check_value(const struct param *param, const json_t *value)
{
    if (!value || json_is_null(value))
        return param->required ? fail(EINVAL, "'%s' is missing: %s", param->name, param->help) : 0;
    double number = json_number_value(value);
    if (param->type == PARAM_TEXT && !is_text(value))
        return fail(EINVAL, "'%s' must be a string, without NUL characters", param->name);
    if (param->type == PARAM_TEXTS && !are_texts(value))
        return fail(EINVAL, "'%s' must be an array of strings", param->name);
    if (param->type == PARAM_FLAG && !json_is_boolean(value))
        return fail(EINVAL, "'%s' must be true or false", param->name);
    if (param->type == PARAM_NUMBER &&
        (number < 1 || number > param->most || number != (uint32_t)number))
        return fail(EINVAL, "'%s' must be an integer from 1 to %u", param->name, param->most);
    return 0;
}

static int check_known(const struct param *params, const char *name)
{
    AUTO(buf) struct buf names = { 0 };
    for (const struct param *param = params; param->name; param++) {
        if (text_equal(param->name, name))
            return 0;
        buf_printf(&names, "%s%s", names.len ? ", " : "", param->name);
    }
    return fail(EINVAL, "unknown argument '%.200s'; this tool takes %s", name,
                names.len ? names.data : "none");
}

int params_check(const struct param *params, json_t *arguments)
{
    for (void *at = json_object_iter(arguments); at; at = json_object_iter_next(arguments, at))
        TRY(check_known(params, json_object_iter_key(at)));
    for (const struct param *param = params; param->name; param++)
        TRY(check_value(param, json_object_get(arguments, param->name)));
    return 0;
}

const char *params_text(const json_t *arguments, const char *name)
{
    return json_string_value(json_object_get(arguments, name));
}

void params_texts(const json_t *arguments, const char *name, struct strings *out)
{
    const json_t *list = json_object_get(arguments, name);
    for (size_t i = 0; i < json_array_size(list); i++)
        strings_add(out, json_string_value(json_array_get(list, i)));
}

bool params_flag(const json_t *arguments, const char *name)
{
    return json_is_true(json_object_get(arguments, name));
}

uint32_t params_number(const json_t *arguments, const char *name, uint32_t otherwise)
{
    const json_t *value = json_object_get(arguments, name);
    return json_is_number(value) ? (uint32_t)json_number_value(value) : otherwise;
}
