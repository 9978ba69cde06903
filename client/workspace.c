#include <linux/magic.h>
#include <sys/vfs.h>

#include "client/call.h"
#include "util/io.h"
#include "util/text.h"

enum {
    FLUSH_ROUNDS = 16
};

void workspace_drop(struct workspace *workspace)
{
    free(workspace->name);
    free(workspace->parent);
    free(workspace->worktree);
    free(workspace->path);
    strings_drop(&workspace->writable);
    *workspace = (struct workspace){ 0 };
}

void workspaces_drop(struct workspaces *list)
{
    VEC_EACH (workspace, list)
        workspace_drop(workspace);
    free(list->items);
    *list = (struct workspaces){ 0 };
}

/* git's rules for one part of a branch's name, and no '@'. */
static const char *fault_in_name(const char *name)
{
    if (!*name)
        return "it is empty";
    if (strlen(name) > WORKSPACE_NAME_MAX)
        return "it is longer than 200 bytes";
    for (const char *at = name; *at; at++)
        if ((uint8_t)*at <= ' ' || *at == 0x7f || strchr("/@~^:?*[\\", *at))
            return "it may hold no space, no control character and none of / @ ~ ^ : ? * [ \\";
    if (*name == '.' || *name == '-')
        return "it may not start with '.' or '-'";
    if (text_ends(name, ".") || text_ends(name, ".lock"))
        return "it may not end with '.' or '.lock'";
    return strstr(name, "..") ? "it may not hold '..'" : NULL;
}

int workspace_check_name(const char *name, const char *what)
{
    const char *fault = fault_in_name(name);
    if (!fault)
        return 0;
    AUTO(mem) char *shown = text_safe(name);
    return fail(EINVAL, "'%.220s' is not a valid %s: %s", shown, what, fault);
}

static int ask_for_one(struct client *client, enum request_kind request, const char *name,
                       struct workspace *out)
{
    struct wire reply;
    TRY(call_with_text(client, request, name, &reply));
    AUTO(workspace) struct workspace unwanted = { 0 };
    get_workspace(&reply, out ? out : &unwanted);
    return call_check(&reply);
}

static int receive_list(struct client *client, struct workspaces *out)
{
    struct wire reply;
    TRY(call_finish(client, &reply));
    while (reply.left) {
        struct workspace workspace;
        get_workspace(&reply, &workspace);
        VEC_PUSH(out, workspace);
    }
    return call_check(&reply);
}

int workspace_get(struct client *client, const char *name, struct workspace *out)
{
    return ask_for_one(client, REQUEST_GET, name, out);
}

int workspace_mount(struct client *client, const char *name, struct workspace *out)
{
    return ask_for_one(client, REQUEST_MOUNT, name, out);
}

int workspace_list(struct client *client, struct workspaces *out)
{
    call_begin(client, REQUEST_LIST);
    return receive_list(client, out);
}

/* syncfs starts the writes, but does not wait for them and may stop early. A statfs queues behind
 * them. A mount that is out of reach, as one that only a sandbox still has, is left as it is. */
int workspace_flush(struct client *client, const char *name)
{
    struct wire reply;
    struct statfs fs;
    TRY(call_with_text(client, REQUEST_SETTLE, name, &reply));
    uint64_t seen = wire_get(&reply);
    AUTO(fd) int top = open(wire_get_text(&reply), O_RDONLY | O_DIRECTORY | O_CLOEXEC);
    if (top < 0 || fstatfs(top, &fs) < 0 || fs.f_type != FUSE_SUPER_MAGIC)
        return 0;
    for (int round = 0; round < FLUSH_ROUNDS; round++) {
        /* It also reports errors of other programs' earlier writes, which are theirs to hear. */
        syncfs(top);
        if (fstatfs(top, &fs) < 0)
            break;
        TRY(call_with_text(client, REQUEST_SETTLE, name, &reply));
        uint64_t before = seen;
        if ((seen = wire_get(&reply)) == before)
            break;
    }
    return 0;
}

int workspace_fork(struct client *client, const struct fork_request *request,
                   struct workspaces *out)
{
    AUTO(mem) char *at = request->at ? path_resolve(request->at) : NULL;
    if (request->at && !at)
        return fail_cause(errno, "cannot mount at %s", request->at);
    if (request->from && !strchr(request->from, '@'))
        TRY(workspace_flush(client, request->from));
    struct buf *frame = call_begin(client, REQUEST_FORK);
    wire_put_strings(frame, &request->names);
    wire_put_text(frame, request->from);
    wire_put_text(frame, request->rev);
    wire_put(frame, request->tree ? request->tree->handle : 0);
    wire_put_text(frame, at);
    wire_put(frame, request->read_only);
    wire_put_strings(frame, &request->writable);
    wire_put(frame, request->advise);
    return receive_list(client, out);
}

int workspace_remove(struct client *client, const char *name, bool force, struct view *seen)
{
    struct buf *request = call_begin(client, REQUEST_REMOVE);
    wire_put_text(request, name);
    wire_put(request, force);
    wire_put(request, seen ? seen->moment : 0);
    return call_finish(client, NULL);
}

int workspace_snapshot(struct client *client, const char *name, const char *label, struct buf *out)
{
    struct wire reply;
    if (label)
        TRY(workspace_check_name(label, "label"));
    TRY(workspace_flush(client, name));
    struct buf *request = call_begin(client, REQUEST_SNAPSHOT);
    wire_put_text(request, name);
    wire_put_text(request, label);
    TRY(call_finish(client, &reply));
    buf_puts(out, wire_get_text(&reply));
    return call_check(&reply);
}

int workspace_snapshots(struct client *client, const char *name, struct snapshots *out)
{
    struct wire reply;
    TRY(call_with_text(client, REQUEST_SNAPSHOTS, name, &reply));
    while (reply.left) {
        struct snapshot snapshot = { xstrdup(wire_get_text(&reply)) };
        snapshot.moment = wire_get(&reply);
        VEC_PUSH(out, snapshot);
    }
    return call_check(&reply);
}

void snapshots_drop(struct snapshots *list)
{
    VEC_EACH (snapshot, list)
        free(snapshot->label);
    free(list->items);
    *list = (struct snapshots){ 0 };
}

int workspace_history(struct client *client, const char *name, uint64_t first, uint64_t last,
                      struct history *out)
{
    struct wire reply;
    struct buf *request = call_begin(client, REQUEST_HISTORY);
    wire_put_text(request, name);
    wire_put(request, first);
    wire_put(request, last);
    TRY(call_finish(client, &reply));
    get_history(&reply, out);
    return call_check(&reply);
}

int workspace_begin_step(struct client *client, const char *name, const char *kind,
                         const char *command)
{
    struct buf *request = call_begin(client, REQUEST_BEGIN_STEP);
    wire_put_text(request, name);
    wire_put_text(request, kind);
    wire_put_text(request, command);
    return call_finish(client, NULL);
}

int workspace_end_step(struct client *client, uint64_t *number)
{
    struct wire reply;
    call_begin(client, REQUEST_END_STEP);
    TRY(call_finish(client, &reply));
    if (number)
        *number = wire_get(&reply);
    return call_check(&reply);
}

int workspace_record(struct client *client, enum event event, const char *text)
{
    struct buf *request = call_begin(client, REQUEST_RECORD);
    wire_put(request, event);
    wire_put_text(request, text);
    return call_finish(client, NULL);
}
