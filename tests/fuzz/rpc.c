/* Whatever a client sends, each reply is one well-formed JSON-RPC message, or a batch of them. */
#include "cli/mcp/rpc.h"
#include "cli/mcp/params.h"
#include "tests/fuzz/fuzz.h"

static const struct param params[] = {
    { "text", PARAM_TEXT, true, "" },
    { "texts", PARAM_TEXTS, false, "" },
    { "flag", PARAM_FLAG, false, "" },
    { "number", PARAM_NUMBER, false, "", 10 },
    { 0 },
};

static json_t *call(UNUSED void *context, const struct rpc_call *request)
{
    AUTO(buf) struct buf text = { 0 };
    bool failed = params_check(params, request->arguments) < 0;
    if (!failed) {
        AUTO(strings) struct strings texts = { 0 };
        params_texts(request->arguments, "texts", &texts);
        buf_puts(&text, params_text(request->arguments, "text"));
        if (params_number(request->arguments, "number", 1) - 1 >= 10)
            abort();
    }
    return rpc_tool_reply(request, &text, failed);
}

static void cancel(UNUSED void *context, UNUSED const json_t *id)
{
}

static void check(const json_t *reply)
{
    if (!json_object_get(reply, "id") ||
        !json_object_get(reply, "result") == !json_object_get(reply, "error"))
        abort();
}

static void send(UNUSED void *context, json_t *reply)
{
    AUTO(mem) char *line = json_dumps(reply, JSON_COMPACT);
    if (!line || strchr(line, '\n'))
        abort();
    if (!json_array_size(reply))
        check(reply);
    for (size_t i = 0; i < json_array_size(reply); i++)
        check(json_array_get(reply, i));
    json_decref(reply);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    AUTO(rpc) struct rpc rpc = { "", json_pack("[{s:s}]", "name", "echo"), call, cancel, send };
    rpc_feed(&rpc, (const char *)data, size / 2);
    rpc_feed(&rpc, (const char *)data + size / 2, size - size / 2);
    rpc_feed(&rpc, "\n", 1);
    return 0;
}
