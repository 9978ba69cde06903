/* What a sandbox sends to its run. Every reply is well-formed and bounded, and names no path
 * outside the workspace's worktrees. */
#include "sandbox/guest/outside.h"
#include "sandbox/launch/guest_requests.h"
#include "tests/fuzz/fuzz.h"
#include "util/error.h"
#include "util/text.h"

static int list_comments(UNUSED void *context, bool json, struct buf *out)
{
    buf_puts(out, json ? "[]" : "none");
    return 0;
}

static int reply_to(UNUSED void *context, const char *id, const char *text)
{
    return fail(ENOENT, "no comment %s for %s", id, text);
}

static int take_mark(UNUSED void *context, UNUSED pid_t caller, const struct step_mark *mark)
{
    assert(mark->kind < MARK_KINDS && (!mark->path || *mark->path != '/'));
    assert(mark->kind != MARK_BEGIN || mark->text);
    return 0;
}

static const struct guest_service service = { "/work", NULL, list_comments, reply_to, take_mark };

static void check(const struct buf *request)
{
    AUTO(buf) struct buf reply = { 0 };
    guest_request_answer(&service, 1, request, &reply);
    struct wire in = wire_from(reply.data, reply.len);
    bool failed = wire_get(&in);
    struct wire asked = wire_from(request->data, request->len);
    const char *first = in.left ? wire_get_text(&in) : "";
    if (!failed && wire_get(&asked) == OUTSIDE_HOOK) {
        AUTO(mem) char *path = path_join("/work/" WORKTREES_FOLDER, first);
        assert(*first && !strchr(first, '/') && !text_equal(first, ".."));
        const char *given = wire_get_text(&in), *repository = wire_get_text(&in);
        assert(text_equal(given, path) && path_within(repository, "/work"));
    }
    assert(!in.bad && !in.left && reply.len <= OUTSIDE_MESSAGE_MAX);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    check(&(struct buf){ (char *)data, size });
    AUTO(buf) struct buf hook = { 0 };
    wire_put(&hook, OUTSIDE_MARK_HOOK);
    wire_put_bytes(&hook, data, size);
    check(&hook);
    for (const char *const *action = ARGV("create", "remove"); *action; action++) {
        AUTO(buf) struct buf request = { 0 };
        wire_put(&request, OUTSIDE_HOOK);
        wire_put_text(&request, *action);
        wire_put_bytes(&request, data, size);
        check(&request);
    }
    return 0;
}
