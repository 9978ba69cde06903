/* The run tool: a command line in the workspace's sandbox. */
#include <poll.h>
#include <sys/eventfd.h>

#include "cli/agents/job.h"
#include "cli/mcp/clip.h"
#include "cli/mcp/tools.h"
#include "util/io.h"
#include "util/thread.h"

enum {
    DEFAULT_SECONDS = 120,
    SECONDS_MAX = 3600,
    HEAD_BYTES = 8 << 10,
    TAIL_BYTES = 24 << 10,
};

struct output {
    struct clip clip;
    int pipe[2];
    int done; /* readable once the job is over; the pipe may be open elsewhere for longer */
};

static void output_drop(struct output *output)
{
    clip_drop(&output->clip);
    fd_drop(&output->pipe[0]);
    fd_drop(&output->pipe[1]);
    fd_drop(&output->done);
}

static void *drain(void *context)
{
    struct output *output = context;
    struct pollfd events[] = { { output->pipe[0], POLLIN }, { output->done, POLLIN } };
    while (TEMP_FAILURE_RETRY(poll(events, COUNT(events), -1)) > 0) {
        /* poll looks at the pipe first, so look again once the job is known to be over. */
        if (!events[0].revents && poll(events, 1, 0) <= 0)
            break;
        if (clip_read(&output->clip, output->pipe[0]) <= 0)
            break;
    }
    return NULL;
}

static int run_captured(const struct repo *repo, struct job *job, struct output *output,
                        struct job_result *result)
{
    if ((output->done = eventfd(0, EFD_CLOEXEC)) < 0 || pipe2(output->pipe, O_CLOEXEC) < 0)
        return fail_cause(errno, "cannot make a pipe");
    pthread_t reader;
    TRY(thread_start(&reader, "mcp-output", drain, output));
    job->out = job->err = output->pipe[1];
    int r = job_run(repo, job, result);
    eventfd_write(output->done, 1);
    pthread_join(reader, NULL);
    return r;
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
    struct job job = {
        .workspace = call->workspace.name,
        .argv = (const char *[]){ shell, "-c", params_text(call->arguments, "command"), NULL },
        .dir = dir && *dir ? dir : NULL,
        .in = PROCESS_NULL,
        .timeout = seconds,
        .cancel = call->cancel,
        .step = call->label,
    };
    AUTO(output) struct output output = { { HEAD_BYTES, TAIL_BYTES }, { -1, -1 }, -1 };
    struct job_result result = { 0 };
    TRY(run_captured(&repo, &job, &output, &result));

    struct buf *text = &call->text;
    clip_print(&output.clip, "send the output to a file to keep all of it", text);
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
