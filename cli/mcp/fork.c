#include "cli/mcp/fork.h"

#include "util/error.h"

int harness_fork(struct client *client, const char *name, const struct workspace *parent,
                 const char *spec, struct workspace *out)
{
    TRY(workspace_check_name(name, "workspace name"));
    struct fork_request request = { .names = { (char **)&name, 1 } };
    if (parent) {
        request.from = spec;
        request.read_only = parent->read_only;
        request.writable = parent->writable;
    }
    AUTO(workspaces) struct workspaces made = { 0 };
    TRY(workspace_fork(client, &request, &made));
    *out = made.items[--made.count];
    return 0;
}
