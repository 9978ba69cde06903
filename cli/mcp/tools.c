#include "cli/mcp/tools.h"

#include <linux/magic.h>
#include <sys/vfs.h>

#include "util/io.h"
#include "util/text.h"
#include "util/thread.h"

static const struct tool *const tools[] = {
    &tool_fork,        &tool_list,   &tool_read_file, &tool_write_file,
    &tool_edit_file,   &tool_search, &tool_run,       &tool_snapshot,
    &tool_restore,     &tool_diff,   &tool_log,       &tool_start,
    &tool_read_output, &tool_stop,   &tool_comments,  &tool_reply,
};

/* The daemon knows a step's writes by their process, so this one has one step open at a time. */
static pthread_mutex_t step_lock = PTHREAD_MUTEX_INITIALIZER;

void mcp_session_drop(struct mcp_session *session)
{
    backgrounds_drop(&session->backgrounds);
    MAP_EACH (slot, &session->seen)
        free(slot->value);
    map_drop(&session->seen);
}

static bool takes_workspace(const struct tool *tool)
{
    return tool->params->name && text_equal(tool->params->name, "workspace");
}

static json_t *describe(const struct mcp_session *session, const struct tool *tool)
{
    json_t *schema = params_schema(tool->params);
    if (session->confined && takes_workspace(tool)) {
        json_array_remove(json_object_get(schema, "required"), 0);
        json_object_set_new(json_object_get(json_object_get(schema, "properties"), "workspace"),
                            "default", json_text(session->confined));
    }
    return json_pack("{s:s, s:s, s:o, s:{s:b, s:b, s:b}}", "name", tool->name, "description",
                     tool->description, "inputSchema", schema, "annotations", "readOnlyHint",
                     tool->effect == TOOL_READS, "destructiveHint", tool->effect >= TOOL_CHANGES,
                     "openWorldHint", tool->effect == TOOL_RUNS);
}

json_t *tools_describe(const struct mcp_session *session)
{
    json_t *list = json_array();
    for (size_t i = 0; i < COUNT(tools); i++)
        if (!session->read_only || (tools[i]->effect == TOOL_READS && !tools[i]->takes_id))
            json_array_append_new(list, describe(session, tools[i]));
    return list;
}

const struct tool *tools_find(const char *name)
{
    for (size_t i = 0; i < COUNT(tools); i++)
        if (text_equal(tools[i]->name, name))
            return tools[i];
    return NULL;
}

int call_may_use(struct call *call, const struct workspace *workspace)
{
    const char *root = call->session->confined;
    if (!root || text_equal(workspace->name, root))
        return 1;
    AUTO(mem) char *name = xstrdup(workspace->parent);
    for (uint64_t child = workspace->id; *name;) {
        AUTO(workspace) struct workspace parent = { 0 };
        int r = workspace_get(call->client, name, &parent);
        /* A younger workspace has only taken the name of a parent that is gone. */
        if (r < 0 || parent.id >= child)
            return r == -ENOENT ? 0 : MIN(r, 0);
        if (text_equal(parent.name, root))
            return 1;
        child = parent.id;
        free(name);
        name = TAKE(parent.parent);
    }
    return 0;
}

int call_find(struct call *call, const char *spec, struct workspace *out)
{
    AUTO(mem) char *name = xmemdup(spec, strcspn(spec, "@"));
    TRY(workspace_check_name(name, "workspace name"));
    AUTO(workspace) struct workspace found = { 0 };
    int r = workspace_get(call->client, name, &found);
    if (r == 0)
        r = call_may_use(call, &found);
    if (r < 0 && r != -ENOENT)
        return r;
    if (r <= 0 && call->session->confined)
        return fail(ENOENT, "no workspace '%s' among '%s' and its forks; see the list tool", name,
                    call->session->confined);
    if (r <= 0)
        return fail(ENOENT, "no workspace '%s'; see the list tool, or make it with fork", name);
    *out = found;
    found = (struct workspace){ 0 };
    return 0;
}

int call_open_top(struct call *call, struct beneath *out)
{
    struct workspace *workspace = &call->workspace;
    if (!workspace->mounted) {
        struct workspace mounted = { 0 };
        TRY(workspace_mount(call->client, workspace->name, &mounted));
        workspace_drop(workspace);
        *workspace = mounted;
    }
    *out = (struct beneath){ open(workspace->path, O_PATH | O_DIRECTORY | O_CLOEXEC),
                             { workspace->path, workspace->worktree } };
    struct statfs fs;
    if (out->top < 0 || fstatfs(out->top, &fs) < 0)
        return fail_cause(errno, "cannot open the workspace at %s", workspace->path);
    if (fs.f_type != FUSE_SUPER_MAGIC)
        return fail(ENODEV, "'%s' is not mounted at %s; try again", workspace->name,
                    workspace->path);
    return 0;
}

int call_in_step(struct call *call, int (*work)(void *context), void *context)
{
    LOCKED(&step_lock);
    TRY(workspace_begin_step(call->client, call->workspace.name, "mcp", call->label));
    int r = work(context);
    AUTO(mem) char *cause = xstrdup(r < 0 ? error_text(r) : "");
    uint64_t number = 0;
    int ended = workspace_end_step(call->client, &number);
    call->journalled = number != 0;
    return r < 0 ? fail(r, "%s", cause) : ended;
}

static int record(void *context)
{
    struct call *call = context;
    return workspace_record(call->client, call->refused ? EVENT_REFUSED : EVENT_REQUEST,
                            call->label);
}

static int find_workspace(const struct tool *tool, struct call *call)
{
    const char *spec = params_text(call->arguments, "workspace");
    if (!tool->takes_point && strchr(spec, '@'))
        return fail(EINVAL, "%s takes a workspace's name alone; fork '%.300s' to work with that",
                    tool->name, spec);
    call->spec = xstrdup(spec);
    return call_find(call, spec, &call->workspace);
}

static int perform(const struct tool *tool, struct call *call)
{
    const struct mcp_session *session = call->session;
    const json_t *workspace = json_object_get(call->arguments, "workspace");
    if (session->confined && takes_workspace(tool) && (!workspace || json_is_null(workspace)))
        json_object_set_new(call->arguments, "workspace", json_text(session->confined));
    TRY(params_check(tool->params, call->arguments));
    if (tool->takes_id)
        return tool->run(call);

    const char *subject = tool->subject ? params_text(call->arguments, tool->subject) : NULL;
    call->label = xformat("mcp %s%s%s", tool->name, subject ? " " : "", subject ? subject : "");
    /* A connection for each call lets the daemon stop, or crash, between two. */
    struct client_options options = { session->repo->store, session->repo->worktree };
    TRY(client_connect(&options, &call->client));
    if (takes_workspace(tool))
        TRY(find_workspace(tool, call));
    return tool->run(call);
}

void tools_call(const struct tool *tool, struct call *call)
{
    int r = perform(tool, call);
    if (r < 0) {
        buf_resize(&call->text, 0);
        buf_puts(&call->text, error_text(r));
        call->failed = call->refused = true;
    }
    if (call->workspace.name && !call->journalled) {
        r = call_in_step(call, record, call);
        if (r < 0)
            cli_say("a call of %s is not in the journal: %s", tool->name, error_text(r));
    }
    if (call->client)
        client_close(call->client);
    workspace_drop(&call->workspace);
    free(call->spec);
    free(call->label);
}
