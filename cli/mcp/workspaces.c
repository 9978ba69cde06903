/* The tools about whole workspaces. restore, diff and log run the command of that name, so that
 * they behave as it does and what an agent wrote cannot bring the server down. */
#include <sys/mman.h>

#include "cli/mcp/clip.h"
#include "cli/mcp/fork.h"
#include "cli/mcp/tools.h"
#include "util/io.h"
#include "util/text.h"

enum {
    MESSAGES_MAX = 4 << 10,
    END_BYTES = 4 << 10,
    /* More than this is not read to its end. */
    COMMAND_OUTPUT_MAX = 256 << 20,
};

static int run_fork(struct call *call)
{
    const char *from = params_text(call->arguments, "from");
    if (!from || !*from)
        from = call->session->confined;
    AUTO(workspace) struct workspace parent = { 0 };
    if (from)
        TRY(call_find(call, from, &parent));
    const char *name = params_text(call->arguments, "name");
    int r = harness_fork(call->client, name, from ? &parent : NULL, from, &call->workspace);
    if (r == -EEXIST)
        return fail(r, "there is a workspace '%s' already; choose another name", name);
    TRY(r);
    buf_printf(&call->text, "Forked '%s' from %s; it is mounted at %s", name,
               from ? from : "the repository", call->workspace.path);
    return 0;
}

static int describe(struct call *call, const struct workspace *workspace, json_t *list)
{
    AUTO(snapshots) struct snapshots snapshots = { 0 };
    int r = workspace_snapshots(call->client, workspace->name, &snapshots);
    if (r < 0)
        return r == -ENOENT ? 0 : r;
    json_t *labels = json_array();
    VEC_EACH (snapshot, &snapshots)
        json_array_append_new(labels, json_text(snapshot->label));
    json_array_append_new(
        list, json_pack("{s:o, s:o, s:o, s:b, s:o, s:o}", "name", json_text(workspace->name),
                        "parent", json_text(*workspace->parent ? workspace->parent : NULL),
                        "created", json_time(workspace->created), "read_only", workspace->read_only,
                        "writable", json_texts(&workspace->writable), "snapshots", labels));
    return 0;
}

static int run_list(struct call *call)
{
    AUTO(workspaces) struct workspaces all = { 0 };
    AUTO(json) json_t *list = json_array();
    TRY(workspace_list(call->client, &all));
    VEC_EACH (workspace, &all) {
        int r = call_may_use(call, workspace);
        TRY(r > 0 ? describe(call, workspace, list) : r);
    }
    AUTO(mem) char *text = json_dumps(list, 0);
    if (!text)
        return fail_bare(ENOMEM);
    buf_puts(&call->text, text);
    return 0;
}

static int run_snapshot(struct call *call)
{
    AUTO(buf) struct buf label = { 0 };
    TRY(workspace_snapshot(call->client, call->workspace.name,
                           params_text(call->arguments, "label"), &label));
    buf_printf(&call->text, "%s@%s", call->workspace.name, buf_text(&label));
    return 0;
}

/* Runs `wsfs WORDS -- PATHS`. A NULL among the words is passed over. */
static int run_wsfs(struct call *call, const char *const *words, size_t count,
                    const char *if_silent)
{
    AUTO(strings) struct strings argv = { 0 };
    strings_add(&argv, "/proc/self/exe");
    for (size_t i = 0; i < count; i++)
        if (words[i])
            strings_add(&argv, words[i]);
    strings_add(&argv, "--");
    params_texts(call->arguments, "paths", &argv);

    AUTO(fd) int messages = memfd_create("messages", MFD_CLOEXEC);
    if (messages < 0)
        return fail_cause(errno, "cannot start wsfs %s", words[0]);
    struct process_spec spec = { (const char *const *)argv.items, .dir = call->workspace.worktree };
    AUTO(process) struct process child = { .in = -1, .out = -1, .err = -1 };
    TRY(process_start(&spec, PROCESS_NULL, PROCESS_PIPE, messages, &child));
    AUTO(clip) struct clip clip = { TOOL_OUTPUT_MAX - END_BYTES, END_BYTES };
    for (ssize_t len; (len = clip_read(&clip, child.out)) != 0;) {
        if (len < 0)
            return fail_cause((int)len, "cannot read from wsfs %s", words[0]);
        if (clip.total > COMMAND_OUTPUT_MAX)
            return fail(EFBIG, "the %s is far too long; narrow it with paths", words[0]);
    }
    int status = process_wait(&child);
    TRY(status);
    clip_print(&clip, "narrow it with paths", &call->text);
    if (!status && !clip.total)
        buf_puts(&call->text, if_silent);
    ssize_t said = io_pread(messages, buf_reserve(&call->text, MESSAGES_MAX), MESSAGES_MAX, 0);
    buf_resize(&call->text, call->text.len + MAX(said, 0));
    if (status && said <= 0)
        return fail(EIO, "wsfs %s ended with status %d", words[0], status);
    call->failed = status != 0;
    return 0;
}

static int run_restore(struct call *call)
{
    AUTO(mem) char *spec = xformat("%s@%s", call->spec, params_text(call->arguments, "point"));
    const char *words[] = { "restore", spec };
    TRY(run_wsfs(call, words, COUNT(words), ""));
    call->journalled = !call->failed;
    return 0;
}

static int run_diff(struct call *call)
{
    const char *other = params_text(call->arguments, "other");
    AUTO(workspace) struct workspace checked = { 0 };
    if (other)
        TRY(call_find(call, other, &checked));
    const char *words[] = { "diff", call->spec, other,
                            params_flag(call->arguments, "stat") ? "--stat" : NULL };
    return run_wsfs(call, words, COUNT(words), "No changes\n");
}

static int run_log(struct call *call)
{
    const char *words[] = { "log", call->spec,
                            params_flag(call->arguments, "patch") ? "-p" : NULL };
    return run_wsfs(call, words, COUNT(words), "No steps\n");
}

#define PATHS_PARAM \
    { \
        "paths", PARAM_TEXTS, false, "Only these paths, or git pathspecs" \
    }

const struct tool tool_fork = {
    .name = "fork",
    .description = "Make a workspace: a private copy of the repository as it is now, or of "
                   "another workspace. It takes a moment, and almost no disk.",
    .params =
        (const struct param[]){
            { "name", PARAM_TEXT, true, "A name for it, like a branch's but without / or @" },
            { "from", PARAM_TEXT, false, "The workspace to copy, as NAME or NAME@POINT" },
            { 0 },
        },
    .subject = "name",
    .effect = TOOL_ADDS,
    .run = run_fork,
};

const struct tool tool_list = {
    .name = "list",
    .description = "List the workspaces as JSON, each with its parent, its limits on writing and "
                   "its snapshots.",
    .params = (const struct param[]){ { 0 } },
    .effect = TOOL_READS,
    .run = run_list,
};

const struct tool tool_snapshot = {
    .name = "snapshot",
    .description = "Name the present state of a workspace, to restore, fork or compare it later. "
                   "Returns NAME@LABEL.",
    .params =
        (const struct param[]){
            WORKSPACE_PARAM,
            { "label", PARAM_TEXT, false, "The snapshot's name; one is chosen if there is none" },
            { 0 },
        },
    .subject = "label",
    .effect = TOOL_ADDS,
    .run = run_snapshot,
};

const struct tool tool_restore = {
    .name = "restore",
    .description = "Put a workspace's files back as they were. It is a new step, so a later "
                   "restore can take it back.",
    .params =
        (const struct param[]){
            WORKSPACE_PARAM,
            { "point", PARAM_TEXT, true, "A snapshot's label, a step's number from log, or base" },
            PATHS_PARAM,
            { 0 },
        },
    .subject = "point",
    .effect = TOOL_CHANGES,
    .run = run_restore,
};

const struct tool tool_diff = {
    .name = "diff",
    .description = "Show, as a git patch, what a workspace has changed since it left the "
                   "repository, or how it differs from another.",
    .params =
        (const struct param[]){
            { "workspace", PARAM_TEXT, true, "The workspace, as NAME or NAME@POINT" },
            { "other", PARAM_TEXT, false, "Compare with this NAME or NAME@POINT instead" },
            { "stat", PARAM_FLAG, false, "Only count the changed lines of each file" },
            PATHS_PARAM,
            { 0 },
        },
    .subject = "other",
    .effect = TOOL_READS,
    .takes_point = true,
    .run = run_diff,
};

const struct tool tool_log = {
    .name = "log",
    .description = "Show a workspace's numbered steps: which command or tool wrote which files.",
    .params =
        (const struct param[]){
            WORKSPACE_PARAM,
            { "patch", PARAM_FLAG, false, "Show what each step changed" },
            PATHS_PARAM,
            { 0 },
        },
    .effect = TOOL_READS,
    .run = run_log,
};
