/* The run tool: a command line in the workspace's sandbox. */

#include "cli/agents/job.h"
#include "cli/mcp/clip.h"
#include "cli/mcp/tools.h"
#include "util/io.h"

enum {
    DEFAULT_SECONDS = 120,
    SECONDS_MAX = 3600,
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

static int run(struct call *call)
{
    AUTO(mem) char *dir = NULL;
    AUTO(repo) struct repo repo = { 0 };
    TRY(find_directory(call, &dir));
    TRY(repo_find(call->workspace.worktree, NULL, &repo));
    const char *shell = access("/bin/bash", X_OK) == 0 ? "/bin/bash" : "/bin/sh";
    uint32_t seconds = params_number(call->arguments, "timeout", DEFAULT_SECONDS);
    int ends[2];
    if (pipe2(ends, O_CLOEXEC) < 0)
        return fail_cause(errno, "cannot make a pipe");
    AUTO(fd) int drained = ends[0], output = ends[1];
    AUTO(clip) struct clip clip = { HEAD_BYTES, TAIL_BYTES };
    struct job job = {
        .workspace = call->workspace.name,
        .argv = (const char *[]){ shell, "-c", params_text(call->arguments, "command"), NULL },
        .dir = dir && *dir ? dir : NULL,
        .in = PROCESS_NULL,
        .out = output,
        .err = output,
        .timeout = seconds,
        .cancel = call->cancel,
        .step = call->label,
        .drain = drain,
        .context = &clip,
        .drained = drained,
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
                   "Everything that it starts ends with it. Long output loses its middle.",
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
    .run = run,
};
