/* The tools with which an agent reads comments and answers them. None resolves one. */
#include "cli/mcp/tools.h"
#include "sync/review/comment_text.h"

static int with_comments(struct call *call, int (*work)(struct call *, const struct commented *))
{
    AUTO(repo) struct repo repo = { 0 };
    call->journalled = true; /* talk about the work is no step of it */
    TRY(repo_find_other(call->session->repo, call->workspace.worktree, &repo));
    AUTO(checkout) struct checkout *checkout = checkout_new(&repo);
    return work(call, &(struct commented){ call->client, checkout, &call->workspace });
}

static int list(struct call *call, const struct commented *of)
{
    int count = comments_print_open(of, COMMENTS_TOOL_PROMPT, TOOL_OUTPUT_MAX, &call->text);
    if (!count)
        buf_puts(&call->text, "No open comments\n");
    return MIN(count, 0);
}

static int reply(struct call *call, const struct commented *of)
{
    const char *id = params_text(call->arguments, "id");
    TRY(comments_reply(of, id, BY_AGENT, params_text(call->arguments, "text")));
    buf_printf(&call->text, "Replied to %s; it stays open until the reviewer resolves it", id);
    return 0;
}

static int run_comments(struct call *call)
{
    return with_comments(call, list);
}

static int run_reply(struct call *call)
{
    return with_comments(call, reply);
}

const struct tool tool_comments = {
    .name = "comments",
    .description = "List a reviewer's open comments on a workspace, each with its id, the lines "
                   "that it is about, and the replies.",
    .params = (const struct param[]){ WORKSPACE_PARAM, { 0 } },
    .effect = TOOL_READS,
    .run = run_comments,
};

const struct tool tool_reply = {
    .name = "reply",
    .description = "Answer a reviewer's comment: say what you did about it, or why you did not.",
    .params =
        (const struct param[]){
            WORKSPACE_PARAM,
            { "id", PARAM_TEXT, true, "The comment's id, from the comments tool" },
            { "text", PARAM_TEXT, true, "The answer" },
            { 0 },
        },
    .effect = TOOL_ADDS,
    .run = run_reply,
};
