#include "sandbox/launch/guest_requests.h"

#include <limits.h>

#include "client/workspace.h"
#include "sandbox/guest/outside.h"
#include "sandbox/launch/hook_input.h"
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

void guest_request_answer(const char *top, const struct buf *request, struct buf *reply)
{
    struct wire in = wire_from(request->data, request->len);
    wire_put(reply, 0);
    int r = request->len > OUTSIDE_MESSAGE_MAX ? fail(EMSGSIZE, "the request is too large")
            : wire_get(&in) == OUTSIDE_HOOK    ? answer_hook(top, &in, reply)
                                               : fail(EINVAL, "there is no such request");
    if (r >= 0)
        return;
    AUTO(mem) char *cut = xformat("%.*s", PATH_MAX, error_text(r)), *text = text_safe(cut);
    buf_resize(reply, 0);
    wire_put(reply, -r);
    wire_put_text(reply, text);
}
