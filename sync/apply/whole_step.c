#include "sync/apply/whole_step.h"

#include "client/view_ops.h"
#include "overlay/store/space.h"
#include "sync/gitdir/vouch.h"
#include "sync/log/steps.h"
#include "util/error.h"
#include "util/signal_block.h"
#include "util/text.h"
#include "util/wire.h"

#include <fcntl.h>
#include <sys/stat.h>
#include <sys/statvfs.h>

#define NOTE_PREFIX "writing/"

/* The texts point into the note. */
struct intent {
    struct buf note;
    uint64_t workspace_id, moment;
    const char *kind, *worktree;
};

static void intent_drop(struct intent *intent)
{
    buf_drop(&intent->note);
}

/* With NULL it removes the note. */
static int intent_write(struct client *client, const char *name, const struct intent *intent)
{
    AUTO(view) struct view *catalog = NULL;
    AUTO(mem) char *key = xformat(NOTE_PREFIX "%s", name);
    AUTO(buf) struct buf note = { 0 };
    if (intent) {
        wire_put(&note, intent->workspace_id);
        wire_put(&note, intent->moment);
        wire_put_text(&note, intent->kind);
        wire_put_text(&note, intent->worktree);
    }
    TRY(view_catalog(client, &catalog));
    return view_set_note(catalog, key, intent ? &note : NULL);
}

/* Without a note, its workspace's id is 0. */
static int intent_read(struct client *client, const char *name, struct intent *out)
{
    AUTO(view) struct view *catalog = NULL;
    AUTO(mem) char *key = xformat(NOTE_PREFIX "%s", name);
    TRY(view_catalog(client, &catalog));
    TRY(view_probe_note(catalog, key, &out->note));
    struct wire in = wire_from(out->note.data, out->note.len);
    out->workspace_id = wire_get(&in);
    out->moment = wire_get(&in);
    out->kind = wire_get_text(&in);
    out->worktree = wire_get_text(&in);
    return 0;
}

/* The paths that one party wrote. A value that is not NULL covers all under a path too. */
static void note_op(const struct history_op *op, bool own, struct map *paths)
{
    bool with_contents = step_op_moves(op) || (own && text_equal(op->op, "mkdir"));
    struct map_slot *slot = map_insert(paths, op->path, strlen(op->path));
    slot->value = with_contents ? paths : slot->value;
    if (step_op_moves(op))
        map_put(paths, op->from, paths);
}

static bool covers(const struct map *paths, const char *path)
{
    AUTO(mem) char *above = xstrdup(path);
    while (path_climb(above))
        if (map_get(paths, above))
            return true;
    return map_has(paths, path);
}

struct authors {
    struct map own, others;
    struct strings links;
};

static void authors_drop(struct authors *authors)
{
    map_drop(&authors->own);
    map_drop(&authors->others);
    strings_drop(&authors->links);
}

static int find_authors(struct view *now, const struct intent *intent, struct authors *out)
{
    AUTO(history) struct history history = { 0 };
    TRY(view_history_between(now, intent->moment, UINT64_MAX, &history));
    VEC_EACH (step, &history) {
        bool own = text_equal(step->kind, intent->kind) || text_equal(step->kind, STEP_ROLLBACK);
        VEC_EACH (op, &step->ops) {
            if (step_op_writes(op))
                note_op(op, own, own ? &out->own : &out->others);
            else if (own && text_equal(op->op, "note"))
                strings_add(&out->links, op->path);
        }
    }
    return 0;
}

static int plan_rollback(struct view *before, struct view *now, const struct authors *authors,
                         struct view *wanted)
{
    AUTO(changes) struct changes changes = { 0 };
    AUTO(vec) VEC(const struct change *) own = { 0 };
    TRY(view_changes(before, now, CHANGES_GIT, &changes));
    VEC_EACH (change, &changes)
        if (covers(&authors->own, change->path) && !covers(&authors->others, change->path))
            VEC_PUSH(&own, change);
    for (size_t i = own.count; i-- > 0;) {
        const struct change *change = own.items[i];
        if (!S_ISDIR(change->after.mode) || change->after.marks & MARK_LAZY)
            TRY(view_remove(wanted, change->path));
        else if (!S_ISDIR(change->before.mode))
            TRY(view_remove_empty(wanted, change->path));
    }
    VEC_EACH (change, &own) {
        struct attr there;
        TRY(view_probe(wanted, (*change)->path, &there));
        if ((*change)->before.inode && (!there.inode || S_ISDIR((*change)->before.mode)))
            TRY(view_mirror(wanted, (*change)->path, before));
    }
    return 0;
}

/* Inside a step. */
static int roll_back(struct view *live, const struct workspace *workspace,
                     const struct intent *intent)
{
    struct client *client = view_client(live);
    AUTO(view) struct view *now = NULL;
    AUTO(view) struct view *before = NULL;
    AUTO(view) struct view *wanted = NULL;
    AUTO(authors) struct authors authors = { 0 };
    TRY(view_peek(client, workspace->name, &now));
    TRY(find_authors(now, intent, &authors));
    if (authors.own.count || authors.links.count) {
        TRY(view_rewind(now, intent->moment, &before));
        TRY(view_copy(now, &wanted));
        TRY(plan_rollback(before, now, &authors, wanted));
        TRY(apply_to_mount(&(struct mount_change){ workspace, now, wanted, .by_reference = true },
                           live));
    }
    VEC_EACH (name, &authors.links)
        TRY(view_copy_note(live, *name, before));
    TRY(intent_write(client, workspace->name, NULL));
    return workspace_end_step(client, NULL);
}

/* A rollback copies nothing, but its rows need room too. So some is set aside, in a file that has
 * no name, and the store must then still take a write. A step that only deletes needs none. */
static int set_room_aside(const struct whole_step *step, int *ballast)
{
    enum {
        ROOM_LEAST = SPACE_ALLOWANCE_MAX + (1 << 20),
        ROOM_EACH = 8 << 10
    };
    static const char probe[4096] = "probe";
    AUTO(changes) struct changes changes = { 0 };
    AUTO(view) struct view *scratch = NULL;
    bool adds = false;
    TRY(view_changes(step->change.before, step->change.after, CHANGES_GIT, &changes));
    VEC_EACH (change, &changes)
        adds |= change->after.inode != 0;
    if (!adds)
        return 0;
    /* Where the filesystem has no such files, the rollback may have to wait for room. */
    *ballast = open(step->repo->store, O_TMPFILE | O_WRONLY | O_CLOEXEC, 0600);
    int r = *ballast >= 0 &&
                    fallocate(*ballast, 0, 0, ROOM_LEAST + ROOM_EACH * (off_t)changes.count) < 0 &&
                    errno == ENOSPC
                ? fail_bare(errno)
                : 0;
    /* The daemon may not have looked at the disk since something else filled it. */
    struct statvfs disk;
    if (r == 0 && statvfs(step->change.workspace->path, &disk) == 0 && !disk.f_bavail)
        r = fail(ENOSPC, "its disk, or its wsfs.quota, is full");
    if (r == 0)
        r = view_empty(view_client(step->change.before), &scratch);
    if (r == 0)
        r = view_put(scratch, "probe", S_IFREG | 0600, probe, sizeof probe);
    return r < 0 ? fail(r, "cannot write in '%s': %s; its files are as they were",
                        step->change.workspace->name, error_text(r))
                 : 0;
}

static int write_all(const struct whole_step *step, struct view *live)
{
    TRY(apply_to_mount(&step->change, live));
    TRY(step->finish(step->context, live));
    TRY(gitdir_vouch(step->change.workspace->path, live));
    return intent_write(view_client(live), step->change.workspace->name, NULL);
}

int whole_step_write(const struct whole_step *step, uint64_t *number)
{
    const struct workspace *workspace = step->change.workspace;
    struct client *client = view_client(step->change.before);
    struct intent intent = { .workspace_id = workspace->id,
                             .moment = view_moment(step->change.before),
                             .kind = step->kind,
                             .worktree = repo_worktree_name(step->repo) };
    AUTO(view) struct view *live = NULL;
    AUTO(signal_block) struct signal_block signals = { 0 };
    AUTO(fd) int ballast = -1;
    TRY(whole_step_check(client, workspace));
    TRY(set_room_aside(step, &ballast));
    TRY(view_live(client, workspace->name, &live));
    signal_block_begin(&signals);
    TRY(workspace_begin_step(client, workspace->name, step->kind, step->command));
    TRY(intent_write(client, workspace->name, &intent));
    int r = write_all(step, live);
    if (r >= 0)
        return workspace_end_step(client, number);

    AUTO(mem) char *cause = xstrdup(error_text(r));
    fd_drop(&(int){ fd_take(&ballast) });
    if (roll_back(live, workspace, &intent) == 0)
        return r == -EAGAIN || r == -EROFS ? fail(r, "%s", cause)
                                           : fail(r, "%s; its files are as they were", cause);
    return fail(r, "%s; put that right, and the next wsfs command rolls the %s back", cause,
                step->kind);
}

static int list_intents(struct client *client, struct strings *out)
{
    AUTO(view) struct view *catalog = NULL;
    TRY(view_catalog(client, &catalog));
    return view_names(catalog, NOTE_PREFIX, out);
}

int whole_step_any(struct client *client)
{
    AUTO(strings) struct strings keys = { 0 };
    TRY(list_intents(client, &keys));
    return keys.count > 0;
}

/* 1 if there was something to roll back. */
static int recover_one(struct client *client, const char *name, const struct intent *intent)
{
    AUTO(workspace) struct workspace workspace = { 0 };
    AUTO(view) struct view *live = NULL;
    int r = workspace_get(client, name, &workspace);
    if (r == -ENOENT || (r == 0 && workspace.id != intent->workspace_id))
        return intent_write(client, name, NULL);
    TRY(r);
    workspace_drop(&workspace);
    TRY(workspace_mount(client, name, &workspace));
    TRY(view_live(client, name, &live));
    AUTO(mem) char *label = xformat("wsfs: roll the interrupted %s back", intent->kind);
    TRY(workspace_begin_step(client, name, STEP_ROLLBACK, label));
    TRY(roll_back(live, &workspace, intent));
    return 1;
}

/* One that cannot be rolled back stops nothing else: 'wsfs gc' may be just what it takes. */
int whole_step_recover(const struct repo *repo, struct client *client, struct buf *notice)
{
    AUTO(strings) struct strings keys = { 0 };
    TRY(list_intents(client, &keys));
    VEC_EACH (key, &keys) {
        const char *name = *key + strlen(NOTE_PREFIX);
        AUTO(intent) struct intent intent = { 0 };
        TRY(intent_read(client, name, &intent));
        int r = text_equal(intent.worktree, repo_worktree_name(repo))
                    ? recover_one(client, name, &intent)
                    : 0;
        if (r)
            buf_printf(notice, "%sthe %s of '%s' was interrupted, and %s%s",
                       notice->len ? "; " : "", intent.kind, name,
                       r > 0 ? "has now been rolled back" : "cannot be rolled back yet: ",
                       r > 0 ? "" : error_text(r));
        if (r < 0)
            workspace_end_step(client, NULL);
    }
    return 0;
}

int whole_step_check(struct client *client, const struct workspace *workspace)
{
    AUTO(intent) struct intent intent = { 0 };
    TRY(intent_read(client, workspace->name, &intent));
    if (intent.workspace_id != workspace->id)
        return 0;
    return fail(EBUSY, "the %s of '%s' is not finished, nor rolled back; try again once it is",
                intent.kind, workspace->name);
}
