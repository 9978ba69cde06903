#include "cli/mcp/id_scan.h"

#include "cli/mcp/rpc.h"
#include "util/text.h"

enum {
    TOKEN_MAX = 4096,
};

static bool is_in_message(const struct id_scan *scan)
{
    return scan->depth == (scan->batch ? 2 : 1);
}

static json_t *take_token(struct id_scan *scan)
{
    json_t *value = json_loadb(buf_text(&scan->token), scan->token.len, JSON_DECODE_ANY, NULL);
    buf_resize(&scan->token, 0);
    return value;
}

static void end_key(struct id_scan *scan)
{
    AUTO(json) json_t *key = take_token(scan);
    scan->after_id = json_is_string(key) && text_equal(json_string_value(key), "id");
}

static void end_value(struct id_scan *scan)
{
    AUTO(json) json_t *value = take_token(scan);
    if (scan->after_id && (json_is_string(value) || json_is_integer(value)) &&
        json_array_size(scan->ids) < RPC_BATCH_MAX) {
        if (!scan->ids)
            scan->ids = json_array();
        json_array_append(scan->ids, value);
    }
    scan->after_id = false;
}

/* Returns whether the byte is punctuation, and so no part of a key or a value. */
static bool follow(struct id_scan *scan, char byte)
{
    if (scan->in_string || byte == '"') {
        scan->in_string ^= byte == '"' && !scan->escaped;
        scan->escaped = byte == '\\' && !scan->escaped;
        return false;
    }
    bool opens = byte == '{' || byte == '[', closes = byte == '}' || byte == ']';
    if (!scan->depth && opens)
        scan->batch = byte == '[';
    else if (is_in_message(scan) && byte == ':')
        end_key(scan);
    else if (is_in_message(scan) && (closes || byte == ','))
        end_value(scan);
    scan->depth += opens;
    scan->depth -= closes && scan->depth;
    return opens || closes || byte == ':' || byte == ',';
}

void id_scan_feed(struct id_scan *scan, const char *data, size_t len)
{
    for (size_t i = 0; i < len; i++)
        if (!follow(scan, data[i]) && is_in_message(scan) && scan->token.len < TOKEN_MAX)
            buf_putc(&scan->token, data[i]);
}

void id_scan_drop(struct id_scan *scan)
{
    json_decref(scan->ids);
    buf_drop(&scan->token);
    *scan = (struct id_scan){ 0 };
}
