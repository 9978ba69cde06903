#include "cli/mcp/rpc.h"

#include "util/text.h"

#define META "io.modelcontextprotocol/"
#define STATELESS_VERSION "2026-07-28"
#define BATCH_VERSION "2025-03-26"

/* Newest first. */
static const char *const handshake_versions[] = { "2025-11-25", "2025-06-18", BATCH_VERSION,
                                                  "2024-11-05" };

enum {
    PARSE_ERROR = -32700,
    INVALID_REQUEST = -32600,
    METHOD_NOT_FOUND = -32601,
    INVALID_PARAMS = -32602,
    UNSUPPORTED_VERSION = -32022,
    CACHE_MILLISECONDS = 60000,
};

/* NULL unless the member is a string without a NUL. */
static const char *text_member(const json_t *object, const char *key)
{
    const json_t *value = json_object_get(object, key);
    const char *text = json_string_value(value);
    return text && strlen(text) == json_string_length(value) ? text : NULL;
}

static json_t *refuse(json_t *id, int code, const char *message)
{
    return json_pack("{s:s, s:O?, s:{s:i, s:o}}", "jsonrpc", "2.0", "id", id, "error", "code", code,
                     "message", json_text(message));
}

static json_t *refuse_name(json_t *id, int code, const char *message, const char *name)
{
    AUTO(mem) char *text = xformat("%s: %.200s", message, name);
    return refuse(id, code, text);
}

static json_t *identity(void)
{
    return json_pack("{s:s, s:s}", "name", "wsfs", "version", WSFS_VERSION);
}

static json_t *answer(const struct rpc_call *call, json_t *result)
{
    if (call->stateless)
        json_object_update_new(result, json_pack("{s:s, s:{s:o}}", "resultType", "complete",
                                                 "_meta", META "serverInfo", identity()));
    return json_pack("{s:s, s:O, s:o}", "jsonrpc", "2.0", "id", call->id, "result", result);
}

static json_t *answer_cacheable(const struct rpc_call *call, json_t *result)
{
    if (call->stateless)
        json_object_update_new(
            result, json_pack("{s:i, s:s}", "ttlMs", CACHE_MILLISECONDS, "cacheScope", "private"));
    return answer(call, result);
}

json_t *rpc_tool_reply(const struct rpc_call *call, const struct buf *text, bool failed)
{
    return answer(call, json_pack("{s:[{s:s, s:o}], s:b}", "content", "type", "text", "text",
                                  json_text_bytes(buf_text(text), text->len), "isError", failed));
}

static json_t *all_versions(void)
{
    json_t *versions = json_pack("[s]", STATELESS_VERSION);
    for (size_t i = 0; i < COUNT(handshake_versions); i++)
        json_array_append_new(versions, json_string(handshake_versions[i]));
    return versions;
}

static const char *find_handshake_version(const char *wanted)
{
    for (size_t i = 0; i < COUNT(handshake_versions); i++)
        if (text_equal(handshake_versions[i], wanted))
            return handshake_versions[i];
    return NULL;
}

static json_t *initialize(struct rpc *rpc, struct rpc_call *call, json_t *params)
{
    const char *wanted = text_member(params, "protocolVersion");
    if (!wanted)
        return refuse(call->id, INVALID_PARAMS, "initialize needs protocolVersion, a string");
    const char *version = find_handshake_version(wanted);
    if (!version)
        version = handshake_versions[0];
    rpc->batches = text_equal(version, BATCH_VERSION);
    return answer(call,
                  json_pack("{s:s, s:{s:{}}, s:o, s:s}", "protocolVersion", version, "capabilities",
                            "tools", "serverInfo", identity(), "instructions", rpc->instructions));
}

static json_t *discover(struct rpc *rpc, struct rpc_call *call, UNUSED json_t *params)
{
    call->stateless = true;
    return answer_cacheable(call,
                            json_pack("{s:o, s:{s:{}}, s:s}", "supportedVersions", all_versions(),
                                      "capabilities", "tools", "instructions", rpc->instructions));
}

static json_t *ping(UNUSED struct rpc *rpc, struct rpc_call *call, UNUSED json_t *params)
{
    return answer(call, json_object());
}

static json_t *list_tools(struct rpc *rpc, struct rpc_call *call, json_t *params)
{
    if (json_string_length(json_object_get(params, "cursor")))
        return refuse(call->id, INVALID_PARAMS, "Unknown cursor: the tools fit on one page");
    return answer_cacheable(call, json_pack("{s:O}", "tools", rpc->tools));
}

static json_t *call_tool(struct rpc *rpc, struct rpc_call *call, json_t *params)
{
    call->tool = text_member(params, "name");
    call->arguments = json_object_get(params, "arguments");
    if (json_is_null(call->arguments))
        call->arguments = NULL;
    if (!call->tool || (call->arguments && !json_is_object(call->arguments)))
        return refuse(call->id, INVALID_PARAMS,
                      "tools/call takes name, a string, and arguments, an object");
    for (size_t i = 0; i < json_array_size(rpc->tools); i++)
        if (text_equal(text_member(json_array_get(rpc->tools, i), "name"), call->tool))
            return rpc->call(rpc->context, call);
    return refuse_name(call->id, INVALID_PARAMS, "Unknown tool", call->tool);
}

static const struct {
    const char *name;
    json_t *(*handle)(struct rpc *rpc, struct rpc_call *call, json_t *params);
} methods[] = {
    { "initialize", initialize }, { "server/discover", discover }, { "ping", ping },
    { "tools/list", list_tools }, { "tools/call", call_tool },
};

/* Returns a refusal, or NULL if the request names no version or one that is spoken here. */
static json_t *check_version(struct rpc_call *call, const json_t *meta)
{
    if (!json_object_get(meta, META "protocolVersion"))
        return NULL;
    const char *version = text_member(meta, META "protocolVersion");
    call->stateless = version && text_equal(version, STATELESS_VERSION);
    if (version && !call->stateless && !find_handshake_version(version)) {
        json_t *refusal = refuse(call->id, UNSUPPORTED_VERSION, "Unsupported protocol version");
        json_object_set_new(
            json_object_get(refusal, "error"), "data",
            json_pack("{s:o, s:s}", "supported", all_versions(), "requested", version));
        return refusal;
    }
    if (!version || !json_is_object(json_object_get(meta, META "clientCapabilities")))
        return refuse(call->id, INVALID_PARAMS,
                      "_meta needs protocolVersion, a string, and clientCapabilities, an object");
    return NULL;
}

/* Returns the reply, if there is one now. */
static json_t *handle_message(struct rpc *rpc, json_t *message, bool in_batch)
{
    json_t *id = json_object_get(message, "id"), *params = json_object_get(message, "params");
    const char *method = text_member(message, "method");
    const char *version = text_member(message, "jsonrpc");
    /* This server asks nothing, and to answer an answer could go on for ever. */
    if (!method && (json_object_get(message, "result") || json_object_get(message, "error")))
        return NULL;
    if (id && !json_is_string(id) && !json_is_integer(id))
        return refuse(NULL, INVALID_REQUEST, "An id is a string or an integer");
    if (!method || !version || !text_equal(version, "2.0"))
        return refuse(id, INVALID_REQUEST,
                      "A request is an object with jsonrpc, \"2.0\", and method, a string");
    if (!id) {
        const json_t *target = json_object_get(params, "requestId");
        if (target && text_equal(method, "notifications/cancelled"))
            rpc->cancel(rpc->context, target);
        return NULL;
    }
    if (params && !json_is_object(params) && !json_is_null(params))
        return refuse(id, INVALID_PARAMS, "params is an object");

    struct rpc_call call = { .id = id, .in_batch = in_batch };
    json_t *refusal = check_version(&call, json_object_get(params, "_meta"));
    if (refusal)
        return refusal;
    for (size_t i = 0; i < COUNT(methods); i++)
        if (text_equal(methods[i].name, method))
            return methods[i].handle(rpc, &call, params);
    return refuse_name(id, METHOD_NOT_FOUND, "Unknown method", method);
}

static json_t *handle_batch(struct rpc *rpc, json_t *batch)
{
    size_t count = json_array_size(batch);
    if (!rpc->batches)
        return refuse(NULL, INVALID_REQUEST, "Only protocol version " BATCH_VERSION " has batches");
    if (!count || count > RPC_BATCH_MAX)
        return refuse(NULL, INVALID_REQUEST, "A batch has 1 to 100 messages");
    AUTO(json) json_t *replies = json_array();
    for (size_t i = 0; i < count; i++) {
        json_t *reply = handle_message(rpc, json_array_get(batch, i), true);
        if (reply)
            json_array_append_new(replies, reply);
    }
    return json_array_size(replies) ? TAKE(replies) : NULL;
}

static json_t *handle_line(struct rpc *rpc)
{
    if (rpc->line_too_long)
        return refuse(NULL, INVALID_REQUEST, "A message is at most 16 MiB; this one was dropped");
    const char *text = buf_text(&rpc->line);
    size_t skip = text_starts(text, "\xef\xbb\xbf") ? 3 : 0;
    skip += strspn(text + skip, " \t\r");
    if (skip == rpc->line.len)
        return NULL;
    json_error_t error;
    AUTO(json)
    json_t *message =
        json_loadb(text + skip, rpc->line.len - skip, JSON_DECODE_ANY | JSON_ALLOW_NUL, &error);
    if (!message)
        return refuse_name(NULL, PARSE_ERROR, "Not JSON", error.text);
    return json_is_array(message) ? handle_batch(rpc, message)
                                  : handle_message(rpc, message, false);
}

void rpc_feed(struct rpc *rpc, const char *data, size_t len)
{
    while (len) {
        const char *end = memchr(data, '\n', len);
        size_t part = end ? (size_t)(end - data) : len;
        rpc->line_too_long |= part > RPC_LINE_MAX - rpc->line.len;
        if (!rpc->line_too_long)
            buf_add(&rpc->line, data, part);
        if (!end)
            return;
        json_t *reply = handle_line(rpc);
        if (reply)
            rpc->send(rpc->context, reply);
        free(buf_take(&rpc->line));
        rpc->line_too_long = false;
        data += part + 1;
        len -= part + 1;
    }
}

void rpc_drop(struct rpc *rpc)
{
    json_decref(rpc->tools);
    buf_drop(&rpc->line);
}
