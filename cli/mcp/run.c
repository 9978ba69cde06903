/* The tools for a command line in the workspace's sandbox: within one call, or in the background.
 */

#include "cli/agents/job.h"
#include "cli/mcp/clip.h"
#include "cli/mcp/tools.h"
#include "util/io.h"

enum {
    DEFAULT_SECONDS = 120,
    SECONDS_MAX = 3600,
    WAIT_MAX = 600,
    HEAD_BYTES = 8 << 10,
    TAIL_BYTES = 24 << 10,
};

static int drain(void *clip, int fd)
{
    return (int)clip_read(clip, fd);
}

static int find_directory(struct call *call, char **out)
{
    const char *path = params_text(call->arguments, "directory");
    if (!path)
        return 0;
    AUTO(beneath) struct beneath root = { .top = -1 };
    TRY(call_open_top(call, &root));
    TRY(beneath_resolve(&root, path, out));
    AUTO(fd) int fd = io_open(root.top, *out, O_PATH | O_DIRECTORY, 0);
    return fd < 0 ? fail_cause(fd, "cannot run in %s", *out) : 0;
}

static const char *find_shell(void)
{
    return access("/bin/bash", X_OK) == 0 ? "/bin/bash" : "/bin/sh";
}

static int run(struct call *call)
{
    AUTO(mem) char *dir = NULL;
    AUTO(repo) struct repo repo = { 0 };
    TRY(find_directory(call, &dir));
    TRY(repo_find(call->workspace.worktree, NULL, &repo));
    uint32_t seconds = params_number(call->arguments, "timeout", DEFAULT_SECONDS);
    AUTO(clip) struct clip clip = { HEAD_BYTES, TAIL_BYTES };
    struct job job = {
        .workspace = call->workspace.name,
        .argv =
            (const char *[]){ find_shell(), "-c", params_text(call->arguments, "command"), NULL },
        .dir = dir && *dir ? dir : NULL,
        .in = PROCESS_NULL,
        .timeout = seconds,
        .cancel = call->cancel,
        .step = call->label,
        .drain = drain,
        .context = &clip,
    };
    struct job_result result = { 0 };
    TRY(job_run(&repo, &job, &result));

    struct buf *text = &call->text;
    clip_print(&clip, "send the output to a file to keep all of it", text);
    if (text->len && text->data[text->len - 1] != '\n')
        buf_putc(text, '\n');
    if (result.timed_out)
        buf_printf(text, "[timed out after %u s; a larger timeout gives it longer]", seconds);
    else if (result.cancelled)
        buf_puts(text, "[ended early: the server is shutting down]");
    else
        buf_printf(text, "[exit status %d]", result.status);
    call->failed = result.status || result.timed_out || result.cancelled;
    call->journalled = result.step != 0;
    return 0;
}

const struct tool tool_run = {
    .name = "run",
    .description = "Run a shell command in the workspace's sandbox, and get its output and exit "
                   "status. It has no input, and only the network that the user has granted. "
                   "Everything that it starts ends with it, so use start for a server. Long output "
                   "loses its middle.",
    .params =
        (const struct param[]){
            WORKSPACE_PARAM,
            { "command", PARAM_TEXT, true, "The command line" },
            { "directory", PARAM_TEXT, false, "Where to run it, from the top of the workspace" },
            { "timeout", PARAM_NUMBER, false, "Seconds until it is ended (120)", SECONDS_MAX },
            { 0 },
        },
    .subject = "command",
    .effect = TOOL_RUNS,
    .waits = true,
    .run = run,
};

static int start(struct call *call)
{
    AUTO(mem) char *dir = NULL;
    AUTO(repo) struct repo repo = { 0 };
    TRY(find_directory(call, &dir));
    TRY(repo_find(call->workspace.worktree, NULL, &repo));
    const char *command = params_text(call->arguments, "command");
    struct job job = { .workspace = call->workspace.name,
                       .argv = ARGV(find_shell(), "-c", command),
                       .dir = dir && *dir ? dir : NULL };
    int id = background_start(&call->session->backgrounds, &repo, &job, command);
    TRY(id);
    buf_printf(&call->text, "started with id %d; read_output tells how it is doing", id);
    return 0;
}

const struct tool tool_start = {
    .name = "start",
    .description =
        "Start a shell command, such as a dev server, in the background of the "
        "workspace's sandbox, and get its id at once. Commands of run reach its ports "
        "at localhost. Do not end the line with &: all that it starts ends when it does, "
        "with stop, or with this server.",
    .params =
        (const struct param[]){
            WORKSPACE_PARAM,
            { "command", PARAM_TEXT, true, "The command line" },
            { "directory", PARAM_TEXT, false, "Where to run it, from the top of the workspace" },
            { 0 },
        },
    .subject = "command",
    .effect = TOOL_RUNS,
    .run = start,
};

#define ID_PARAM \
    { \
        "id", PARAM_NUMBER, true, "The id that start gave", INT32_MAX \
    }

static int read_output(struct call *call)
{
    struct background_reading reading = { params_number(call->arguments, "id", 0),
                                          params_flag(call->arguments, "latest"),
                                          params_number(call->arguments, "wait", 0), call->cancel };
    int r = background_read(&call->session->backgrounds, &reading, &call->text);
    call->failed = r > 0;
    return MIN(r, 0);
}

const struct tool tool_read_output = {
    .name = "read_output",
    .description = "Get the next 32 KiB that a background command has printed since the last read, "
                   "and whether it still runs. Of what is unread, the last MiB is kept.",
    .params =
        (const struct param[]){
            ID_PARAM,
            { "wait", PARAM_NUMBER, false,
              "If nothing is new, seconds to wait for output or the end", WAIT_MAX },
            { "latest", PARAM_FLAG, false, "Skip to the last 32 KiB" },
            { 0 },
        },
    .effect = TOOL_READS,
    .waits = true,
    .takes_id = true,
    .run = read_output,
};

static int stop(struct call *call)
{
    struct backgrounds *all = &call->session->backgrounds;
    struct background_reading reading = { params_number(call->arguments, "id", 0) };
    TRY(background_stop(all, reading.id));
    TRY(background_read(all, &reading, &call->text));
    return 0;
}

const struct tool tool_stop = {
    .name = "stop",
    .description = "End a background command with all that it started, and get its next piece of "
                   "output, as from read_output.",
    .params = (const struct param[]){ ID_PARAM, { 0 } },
    .effect = TOOL_CHANGES,
    .takes_id = true,
    .run = stop,
};
