/* The Model Context Protocol's messages: what a line asks for, and how it is answered. It speaks
 * both the revisions that open with `initialize` and those that name a version in each request. */
#pragma once

#include "cli/mcp/id_scan.h"

enum {
    RPC_LINE_MAX = 16 << 20,
    RPC_BATCH_MAX = 100,
};

/* A request for a tool. All of it is borrowed. */
struct rpc_call {
    json_t *id;
    const char *tool;
    json_t *arguments; /* an object, or NULL */
    bool stateless;    /* it named its own protocol version */
    bool in_batch;     /* then it cannot be answered later */
    bool garbled;      /* its arguments held half of a surrogate pair; no tool gets such a call */
};

struct rpc {
    const char *instructions;
    json_t *tools; /* what tools/list gives; a call to any other is refused */
    /* Returns the reply, from rpc_tool_reply, or NULL if it sends that later. */
    json_t *(*call)(void *context, const struct rpc_call *call);
    void (*cancel)(void *context, const json_t *id);
    /* Takes the reply over. */
    void (*send)(void *context, json_t *reply);
    void *context;

    bool batches;
    struct buf line;
    bool line_too_long;
    struct id_scan dropped; /* of a line that is too long */
};

/* Takes input in pieces of any size, and acts on each line that is complete. */
void rpc_feed(struct rpc *rpc, const char *data, size_t len);
void rpc_drop(struct rpc *rpc);

json_t *rpc_tool_reply(const struct rpc_call *call, const struct buf *text, bool failed);
