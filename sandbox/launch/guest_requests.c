#include "sandbox/launch/guest_requests.h"

#include <limits.h>

#include "client/workspace.h"
#include "sandbox/guest/outside.h"
#include "sandbox/launch/hook_input.h"
#include "sandbox/launch/hook_mark.h"
#include "util/error.h"
#include "util/text.h"

static int answer_hook(const char *top, struct wire *in, struct buf *reply)
{
    size_t len;
    const char *action = wire_get_text(in), *json = wire_get_bytes(in, &len);
    AUTO(hook_input) struct hook_input input = { 0 };
    TRY(in->bad ? fail_bare(EPROTO) : hook_input_parse(action, json, len, &input));
    AUTO(mem) char *folder = path_join(top, WORKTREES_FOLDER);
    const char *name = input.name ?: path_under(input.path, folder);
    if (!name || workspace_check_name(name, "name") < 0)
        return fail(ENOENT, "%s is not a worktree of this hook's, and was left alone", input.path);
    AUTO(mem) char *path = path_join(folder, name);
    bool from_dir = input.dir && path_within(input.dir, top) && !path_within(input.dir, path) &&
                    strlen(input.dir) < PATH_MAX;
    wire_put_text(reply, name);
    wire_put_text(reply, path);
    wire_put_text(reply, from_dir ? input.dir : top);
    return 0;
}

static int answer_comments(const struct guest_service *service, struct wire *in, struct buf *reply)
{
    AUTO(buf) struct buf text = { 0 };
    TRY(service->list_comments(service->context, wire_get(in), &text));
    wire_put_text(reply, buf_text(&text));
    return 0;
}

static int answer_reply(const struct guest_service *service, struct wire *in)
{
    const char *id = wire_get_text(in), *text = wire_get_text(in);
    return in->bad ? fail_bare(EPROTO) : service->reply(service->context, id, text);
}

static int answer_mark(const struct guest_service *service, pid_t caller, enum mark_kind kind,
                       struct wire *in)
{
    size_t len;
    const char *bytes = wire_get_bytes(in, &len);
    TRY(in->bad ? fail_bare(EPROTO) : 0);
    AUTO(mem) char *text = xmemdup(bytes, len);
    AUTO(hook_mark) struct hook_mark hook = { { kind, text } };
    int r = kind == MARK_KINDS ? hook_mark_parse(bytes, len, service->top, &hook) : 1;
    return r <= 0 ? r : service->mark(service->context, caller, &hook.mark);
}

static int answer(const struct guest_service *service, pid_t caller, struct wire *in,
                  struct buf *reply)
{
    switch (wire_get(in)) {
    case OUTSIDE_MARK:
        return answer_mark(service, caller, MARK_BEGIN, in);
    case OUTSIDE_END_MARK:
        return answer_mark(service, caller, MARK_END, in);
    case OUTSIDE_TURN:
        return answer_mark(service, caller, MARK_TURN, in);
    case OUTSIDE_END_TURN:
        return answer_mark(service, caller, MARK_END_TURN, in);
    case OUTSIDE_MARK_HOOK:
        return answer_mark(service, caller, MARK_KINDS, in);
    case OUTSIDE_HOOK:
        return answer_hook(service->top, in, reply);
    case OUTSIDE_COMMENTS:
        return answer_comments(service, in, reply);
    case OUTSIDE_REPLY:
        return answer_reply(service, in);
    default:
        return fail(EINVAL, "there is no such request");
    }
}

void guest_request_answer(const void *service, pid_t caller, const struct buf *request,
                          struct buf *reply)
{
    struct wire in = wire_from(request->data, request->len);
    wire_put(reply, 0);
    int r = request->len > OUTSIDE_MESSAGE_MAX ? fail(EMSGSIZE, "the request is too large")
                                               : answer(service, caller, &in, reply);
    if (r >= 0)
        return;
    AUTO(mem) char *cut = xformat("%.*s", PATH_MAX, error_text(r)), *text = text_safe(cut);
    buf_resize(reply, 0);
    wire_put(reply, -r);
    wire_put_text(reply, text);
}
