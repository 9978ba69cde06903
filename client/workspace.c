#include <linux/magic.h>
#include <sys/vfs.h>

#include "client/call.h"
#include "util/io.h"
#include "util/text.h"
#include "util/thread.h"

enum {
    FLUSH_ROUNDS = 16,
    FORK_ATTEMPTS = 3,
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

DEFINE_LIST_DROP(workspaces, workspace, workspace_drop(workspace))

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

/* syncfs starts the writes, but does not wait for them and may stop early. A statfs queues behind
 * them. A mount that is out of reach, as one that only a sandbox still has, is left as it is. */
int workspace_flush(struct client *client, const char *name)
{
    AUTO(buf) struct buf path = { 0 };
    struct statfs fs;
    uint64_t seen;
    TRY(ask_settle(client, name, &seen, &path));
    AUTO(fd) int top = open(buf_text(&path), O_RDONLY | O_DIRECTORY | O_CLOEXEC);
    if (top < 0 || fstatfs(top, &fs) < 0 || fs.f_type != FUSE_SUPER_MAGIC)
        return 0;
    for (int round = 0; round < FLUSH_ROUNDS; round++) {
        /* It also reports errors of other programs' earlier writes, which are theirs to hear. */
        syncfs(top);
        if (fstatfs(top, &fs) < 0)
            break;
        uint64_t before = seen;
        TRY(ask_settle(client, name, &seen, NULL));
        if (seen == before)
            break;
    }
    return 0;
}

int workspaces_flush(int socket, const struct strings *names)
{
    AUTO(client)
    struct client *client =
        xmemdup(&(struct client){ socket, .store = xstrdup("the store") }, sizeof *client);
    VEC_EACH (name, names)
        TRY(workspace_flush(client, *name));
    return 0;
}

/* After a crash: 1 with the workspaces if the daemon had made them, else 0. */
static int find_forked(struct client *client, const struct strings *names, int64_t since,
                       struct workspaces *out)
{
    VEC_EACH (name, names) {
        AUTO(workspace) struct workspace workspace = { 0 };
        int r = workspace_get(client, *name, &workspace);
        if (r < 0 || workspace.created < since)
            return r == -ENOENT ? 0 : r;
    }
    VEC_EACH (name, names) {
        VEC_PUSH(out, (struct workspace){ 0 });
        TRY(workspace_mount(client, *name, &out->items[out->count - 1]));
    }
    return 1;
}

int workspace_fork(struct client *client, const struct fork_request *request,
                   struct workspaces *out)
{
    AUTO(mem) char *at = request->at ? path_resolve(request->at) : NULL;
    if (request->at && !at)
        return fail_cause(errno, "cannot mount at %s", request->at);
    if (request->from && !strchr(request->from, '@'))
        TRY(workspace_flush(client, request->from));
    int64_t began = clock_wall();
    for (int attempt = 1;; attempt++) {
        int r = ask_fork(client, &request->names, request->from, request->rev, request->tree, at,
                         request->read_only, &request->writable, request->advise, out);
        if (!client->is_lost || attempt == FORK_ATTEMPTS)
            return r;
        if ((r = find_forked(client, &request->names, began, out)))
            return MIN(r, 0);
    }
}

int workspace_remove(struct client *client, const char *name, bool force, struct view *seen)
{
    return ask_remove(client, name, force, seen ? seen->moment : 0);
}

int workspace_snapshot(struct client *client, const char *name, const char *label, struct buf *out)
{
    if (label)
        TRY(workspace_check_name(label, "label"));
    TRY(workspace_flush(client, name));
    return ask_snapshot(client, name, label, out);
}

DEFINE_LIST_DROP(snapshots, snapshot, free(snapshot->label))
