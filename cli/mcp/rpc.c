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

/* With U+FFFD in its place, a file would silently get other text than the model meant. */
static json_t *refuse_garbled(const struct rpc_call *call)
{
    AUTO(buf) struct buf text = { 0 };
    buf_puts(&text, "an argument holds half of a surrogate pair, as a text that was cut inside an "
                    "emoji does, so nothing was done; send the whole character, or leave it out");
    return rpc_tool_reply(call, &text, true);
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
            return call->garbled ? refuse_garbled(call) : rpc->call(rpc->context, call);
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

static json_t *arguments_of(const json_t *message)
{
    return json_object_get(json_object_get(message, "params"), "arguments");
}

/* Returns the reply, if there is one now. For `twin`, see parse. */
static json_t *handle_message(struct rpc *rpc, json_t *message, const json_t *twin, bool in_batch)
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
    call.garbled = arguments_of(twin) && !json_equal(arguments_of(message), arguments_of(twin));
    json_t *refusal = check_version(&call, json_object_get(params, "_meta"));
    if (refusal)
        return refusal;
    for (size_t i = 0; i < COUNT(methods); i++)
        if (text_equal(methods[i].name, method))
            return methods[i].handle(rpc, &call, params);
    return refuse_name(id, METHOD_NOT_FOUND, "Unknown method", method);
}

static json_t *handle_batch(struct rpc *rpc, json_t *batch, const json_t *twin)
{
    size_t count = json_array_size(batch);
    if (!rpc->batches)
        return refuse(NULL, INVALID_REQUEST, "Only protocol version " BATCH_VERSION " has batches");
    if (!count || count > RPC_BATCH_MAX)
        return refuse(NULL, INVALID_REQUEST, "A batch has 1 to 100 messages");
    AUTO(json) json_t *replies = json_array();
    for (size_t i = 0; i < count; i++) {
        json_t *reply =
            handle_message(rpc, json_array_get(batch, i), json_array_get(twin, i), true);
        if (reply)
            json_array_append_new(replies, reply);
    }
    return json_array_size(replies) ? TAKE(replies) : NULL;
}

static json_t *refuse_line(const struct rpc *rpc, const struct id_scan *scan, int code,
                           const char *message)
{
    if (!scan->batch)
        return refuse(json_array_get(scan->ids, 0), code, message);
    if (!scan->ids || !rpc->batches)
        return refuse(NULL, code, message);
    json_t *replies = json_array();
    for (size_t i = 0; i < json_array_size(scan->ids); i++)
        json_array_append_new(replies, refuse(json_array_get(scan->ids, i), code, message));
    return replies;
}

/* Half of a surrogate pair reads as U+FFFD. If there was any, *twin is the same message with other
 * characters there, so that a comparison tells which members were mended. */
static json_t *parse(const char *text, size_t len, json_t **twin, json_error_t *error)
{
    const size_t flags = JSON_DECODE_ANY | JSON_ALLOW_NUL;
    AUTO(mem) char *mended = xmemdup(text, len);
    bool changed = json_mend_surrogates(mended, len);
    json_t *message = json_loadb(mended, len, flags, error);
    if (!message || !changed)
        return message;
    for (size_t i = 0; i < len; i++)
        if (mended[i] != text[i])
            mended[i] = 'e';
    *twin = json_loadb(mended, len, flags, NULL);
    return message;
}

static json_t *handle_line(struct rpc *rpc)
{
    if (rpc->line_too_long)
        return refuse_line(rpc, &rpc->dropped, INVALID_REQUEST,
                           "A message is at most 16 MiB; this one was dropped");
    const char *text = buf_text(&rpc->line);
    size_t skip = text_starts(text, "\xef\xbb\xbf") ? 3 : 0;
    skip += strspn(text + skip, " \t\r");
    if (skip == rpc->line.len)
        return NULL;
    json_error_t error;
    AUTO(json) json_t *twin = NULL;
    AUTO(json) json_t *message = parse(text + skip, rpc->line.len - skip, &twin, &error);
    if (message)
        return json_is_array(message) ? handle_batch(rpc, message, twin)
                                      : handle_message(rpc, message, twin, false);
    AUTO(id_scan) struct id_scan scan = { 0 };
    AUTO(mem) char *reason = xformat("Not JSON: %s", error.text);
    id_scan_feed(&scan, text, rpc->line.len);
    return refuse_line(rpc, &scan, PARSE_ERROR, reason);
}

static void add_to_line(struct rpc *rpc, const char *data, size_t len)
{
    if (!rpc->line_too_long && len > RPC_LINE_MAX - rpc->line.len) {
        rpc->line_too_long = true;
        id_scan_feed(&rpc->dropped, rpc->line.data, rpc->line.len);
    }
    if (rpc->line_too_long)
        id_scan_feed(&rpc->dropped, data, len);
    else
        buf_add(&rpc->line, data, len);
}

void rpc_feed(struct rpc *rpc, const char *data, size_t len)
{
    while (len) {
        const char *end = memchr(data, '\n', len);
        size_t part = end ? (size_t)(end - data) : len;
        add_to_line(rpc, data, part);
        if (!end)
            return;
        json_t *reply = handle_line(rpc);
        if (reply)
            rpc->send(rpc->context, reply);
        free(buf_take(&rpc->line));
        rpc->line_too_long = false;
        id_scan_drop(&rpc->dropped);
        data += part + 1;
        len -= part + 1;
    }
}

void rpc_drop(struct rpc *rpc)
{
    json_decref(rpc->tools);
    buf_drop(&rpc->line);
    id_scan_drop(&rpc->dropped);
}
