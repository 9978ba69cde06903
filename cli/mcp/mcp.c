/* `wsfs mcp`. Calls are served in order by the thread that reads them, except that each that waits
 * gets a thread of its own, so that other calls and its cancellation can pass it. */
#include <stdatomic.h>
#include <sys/eventfd.h>

#include "cli/mcp/commands.h"
#include "cli/mcp/rpc.h"
#include "cli/mcp/tools.h"
#include "util/io.h"
#include "util/thread.h"

enum {
    TASKS_MAX = 16,
    /* What commands still get after the end of input: a script closes it right away. */
    GRACE_SECONDS = 5,
};

static const char instructions[] =
    "Each workspace is a private copy of one git repository. Work in one with these tools; a "
    "person reviews and merges it afterwards. Every call is journalled, and restore takes changes "
    "back. Secrets appear as placeholders: leave those as they are. Others may share a workspace, "
    "so when a write says that a file has changed, read it again.";

struct task {
    struct server *server; /* NULL in a free slot */
    const struct tool *tool;
    struct rpc_call request; /* owns its id and arguments */
    pthread_t thread;
    int cancel;
    atomic_bool unwanted, finished;
};

struct server {
    struct mcp_session session;
    struct task tasks[TASKS_MAX];
    pthread_mutex_t output_lock;
    int output;
    atomic_int output_error;
};

static void send_reply(void *context, json_t *reply)
{
    struct server *server = context;
    AUTO(mem) char *text = json_dumps(reply, JSON_COMPACT);
    json_decref(reply);
    AUTO(mem) char *line = text ? xformat("%s\n", text) : NULL;
    LOCKED(&server->output_lock);
    int r = line ? io_write(server->output, line, strlen(line)) : fail_bare(ENOMEM);
    if (r < 0)
        server->output_error = r;
}

static json_t *serve_call(struct server *server, const struct tool *tool,
                          const struct rpc_call *request, const int *cancel)
{
    AUTO(json)
    json_t *arguments = request->arguments ? json_copy(request->arguments) : json_object();
    struct call call = { &server->session, arguments, cancel };
    tools_call(tool, &call);
    json_t *reply = rpc_tool_reply(request, &call.text, call.failed);
    buf_drop(&call.text);
    return reply;
}

static void *serve_task(void *context)
{
    struct task *task = context;
    AUTO(json) json_t *reply = serve_call(task->server, task->tool, &task->request, &task->cancel);
    /* Before the reply, so that a client which has it finds the slot free. */
    task->finished = true;
    if (!task->unwanted)
        send_reply(task->server, TAKE(reply));
    return NULL;
}

static void release_task(struct task *task)
{
    json_decref(task->request.id);
    json_decref(task->request.arguments);
    fd_drop(&task->cancel);
    task->server = NULL;
}

static struct task *find_free_task(struct server *server)
{
    for (struct task *task = server->tasks; task < server->tasks + TASKS_MAX; task++) {
        if (task->server && task->finished) {
            pthread_join(task->thread, NULL);
            release_task(task);
        }
        if (!task->server)
            return task;
    }
    return NULL;
}

static int start_task(struct server *server, const struct tool *tool,
                      const struct rpc_call *request)
{
    struct task *task = find_free_task(server);
    if (!task)
        return fail(EBUSY, "%d commands are running already; wait for one to end", TASKS_MAX);
    int cancel = eventfd(0, EFD_CLOEXEC);
    if (cancel < 0)
        return fail_cause(errno, "cannot start the command");
    *task = (struct task){ server, tool, .cancel = cancel };
    task->request = (struct rpc_call){ json_deep_copy(request->id), tool->name,
                                       json_deep_copy(request->arguments), request->stateless };
    int r = thread_start(&task->thread, "mcp-run", serve_task, task);
    if (r < 0)
        release_task(task);
    return r;
}

static json_t *on_call(void *context, const struct rpc_call *request)
{
    const struct tool *tool = tools_find(request->tool);
    if (!tool->waits || request->in_batch)
        return serve_call(context, tool, request, NULL);
    int r = start_task(context, tool, request);
    if (r == 0)
        return NULL;
    AUTO(buf) struct buf text = { 0 };
    buf_puts(&text, error_text(r));
    return rpc_tool_reply(request, &text, true);
}

static void on_cancel(void *context, const json_t *id)
{
    struct server *server = context;
    for (struct task *task = server->tasks; task < server->tasks + TASKS_MAX; task++) {
        if (task->server && json_equal(task->request.id, id)) {
            task->unwanted = true;
            eventfd_write(task->cancel, 1);
        }
    }
}

static void end_tasks(struct server *server)
{
    struct timespec deadline = { .tv_sec = clock_wall() / SECOND };
    deadline.tv_sec += server->output_error ? 0 : GRACE_SECONDS;
    for (struct task *task = server->tasks; task < server->tasks + TASKS_MAX; task++) {
        if (task->server && pthread_timedjoin_np(task->thread, NULL, &deadline) == 0)
            release_task(task);
        else if (task->server)
            eventfd_write(task->cancel, 1);
    }
    for (struct task *task = server->tasks; task < server->tasks + TASKS_MAX; task++) {
        if (task->server) {
            pthread_join(task->thread, NULL);
            release_task(task);
        }
    }
}

static int serve(struct server *server)
{
    AUTO(rpc)
    struct rpc rpc = {
        instructions, tools_describe(&server->session), on_call, on_cancel, send_reply, server,
    };
    char block[65536];
    while (!server->output_error) {
        ssize_t len = TEMP_FAILURE_RETRY(read(STDIN_FILENO, block, sizeof block));
        if (len < 0)
            return fail_cause(errno, "cannot read from the client");
        if (len == 0) {
            rpc_feed(&rpc, "\n", 1);
            return 0;
        }
        rpc_feed(&rpc, block, len);
    }
    int r = server->output_error;
    return r == -EPIPE ? 0 : fail_cause(r, "cannot write to the client");
}

static int run_mcp(struct cli *cli)
{
    const char *confined = cli_value(cli, "workspace");
    if (confined) {
        TRY(workspace_check_name(confined, "workspace name"));
        TRY(cli_connect_to(cli, confined, NULL));
        client_close(TAKE(cli->client));
    }
    TRY(cli_find_repo(cli));
    /* It may have started in a mount, which it must not keep busy. */
    if (chdir(cli->repo.worktree) < 0)
        return fail_cause(errno, "cannot change to %s", cli->repo.worktree);
    /* Nothing but replies may reach the client. */
    AUTO(fd) int output = fcntl(STDOUT_FILENO, F_DUPFD_CLOEXEC, STDERR_FILENO + 1);
    if (output < 0 || dup2(STDERR_FILENO, STDOUT_FILENO) < 0)
        return fail_cause(errno, "cannot set up the output");
    if (isatty(STDIN_FILENO))
        cli_say("waiting for an MCP client's messages; see 'wsfs help mcp', and end with Ctrl-D");

    struct server server = {
        .session = { &cli->repo, confined, cli_flag(cli, "read-only") },
        .output_lock = PTHREAD_MUTEX_INITIALIZER,
        .output = output,
    };
    int r = serve(&server);
    end_tasks(&server);
    mcp_session_drop(&server.session);
    return r;
}

const struct cli_command cli_mcp_command = {
    .name = "mcp",
    .summary = "Serve workspaces to an agent over the Model Context Protocol",
    .details = "A harness starts this and speaks to it on stdin and stdout. Its tools are fork,\n"
               "list, read_file, write_file, edit_file, search, run (in the sandbox), snapshot,\n"
               "restore, diff and log, and for commands in the background start, read_output and\n"
               "stop. None merges or loosens a rule: that is for a person.\n",
    .example = "claude mcp add wsfs -- wsfs mcp --workspace fix-login",
    .options =
        (const struct cli_option[]){
            { "workspace", 0, "WS", "Serve only this workspace and its forks" },
            { "read-only", 0, NULL, "Offer only list, read_file, search, diff, log and comments" },
            { 0 },
        },
    .run = run_mcp,
};
