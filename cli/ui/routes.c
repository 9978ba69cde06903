#include "cli/ui/routes.h"

#include "cli/ui/handlers.h"
#include "util/encode.h"
#include "util/text.h"

/* A "+" in a pattern stands for any one part of the path. */
struct route {
    const char *method, *pattern;
    api_handler *plain;
    api_comparison_handler *of_any, *of_review;
};

static const struct route routes[] = {
    { "GET", "workspaces", api_workspaces },
    { "GET", "workspaces/+/attempt", api_attempt },
    { "GET", "workspaces/+/steps", api_steps },
    { "GET", "workspaces/+/steps/before/+", api_steps },
    { "GET", "workspaces/+/secrets", api_secrets },
    { "POST", "workspaces/+/undo", api_undo },
    { "POST", "workspaces/+/restore", api_restore },
    { "POST", "workspaces/+/fork", api_fork },
    { "POST", "workspaces/+/revert", api_revert },
    { "POST", "workspaces/+/send", api_send },
    { "GET", "secrets", api_secrets },
    { "GET", "requests", api_requests },
    { "POST", "requests/+", api_answer_request },
    { "POST", "comparisons", api_compare },
    { "DELETE", "comparisons/+", api_close },
    { "GET", "comparisons/+/counts/+", .of_any = api_counts },
    { "GET", "comparisons/+/files/+", .of_any = api_file },
    { "GET", "comparisons/+/files/+/news", .of_review = api_file_news },
    { "GET", "comparisons/+/files/+/conflict", .of_review = api_file_conflict },
    { "GET", "comparisons/+/state", .of_review = api_state },
    { "GET", "comparisons/+/forecast", .of_review = api_forecast },
    { "POST", "comparisons/+/decide", .of_review = api_decide },
    { "POST", "comparisons/+/viewed", .of_review = api_viewed },
    { "POST", "comparisons/+/approve", .of_review = api_approve },
    { "POST", "comparisons/+/leave", .of_review = api_leave },
    { "POST", "comparisons/+/merge", .of_review = api_merge },
    { "POST", "comparisons/+/branch", .of_review = api_branch },
    { "GET", "comparisons/+/comments", .of_review = api_comments },
    { "POST", "comparisons/+/comments", .of_review = api_comment },
    { "POST", "comparisons/+/comments/+/reply", .of_review = api_reply },
    { "POST", "comparisons/+/comments/+/resolve", .of_review = api_resolve },
};

static bool match(const char *pattern, const char *path, struct strings *words)
{
    for (; *pattern; pattern++) {
        size_t len = *pattern == '+' ? strcspn(path, "/") : *pattern == *path;
        if (!len)
            return false;
        if (*pattern == '+') {
            struct buf word = { 0 };
            decode_percent(path, len, &word);
            strings_adopt(words, buf_take(&word));
        }
        path += len;
    }
    return !*path;
}

int route_find(const char *method, const char *path, const struct route **out,
               struct strings *words)
{
    for (*out = routes; *out < routes + COUNT(routes); ++*out) {
        if (text_equal((*out)->method, method) && match((*out)->pattern, path, words))
            return 0;
        strings_drop(words);
    }
    return fail(ENOENT, "there is no %s call at /api/%.100s", method, path);
}

int route_answer(const struct route *route, struct api_call *call)
{
    if (route->plain)
        return route->plain(call);
    AUTO(comparison) struct comparison *comparison = NULL;
    TRY(comparison_take(call->words.items[0], &comparison));
    if (route->of_any)
        return comparison_outcome(comparison, route->of_any(call, comparison));
    if (!comparison->is_review)
        return fail(EINVAL, "this comparison is no review");
    return comparison_outcome(comparison, route->of_review(call, comparison));
}

void routes_release(void)
{
    comparisons_release();
    overview_release();
}
