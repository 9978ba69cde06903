#include "sync/merge/siblings.h"

#include "client/view_ops.h"
#include "sync/diff/git_file.h"
#include "sync/merge/bases.h"
#include "util/text.h"

/* 1 if the merge speaks for the version that the two workspaces shared: it takes the change that
 * this version made, or a later edit of those very lines. */
static int takes_shared(const struct selection *selection, struct view *common, const char *path)
{
    struct checkout *checkout = selection->set.checkout;
    AUTO(git_file) struct git_file base = { 0 };
    AUTO(git_file) struct git_file shared = { 0 };
    AUTO(git_file) struct git_file taken = { 0 };
    AUTO(git_file) struct git_file merged = { 0 };
    int same = view_same_at(selection->accepted, common, path);
    if (same)
        return same;
    TRY(git_file_read(checkout, selection->base, path, &base));
    TRY(git_file_read(checkout, common, path, &shared));
    TRY(git_file_read(checkout, selection->accepted, path, &taken));
    int clean = git_file_merge(&base, &taken, &shared, &merged);
    if (clean)
        return clean < 0 ? clean : git_file_equal(&merged, &taken);
    return view_same_at(selection->accepted, selection->work, path);
}

static int share_path(const struct selection *selection, struct view *common, struct view *then,
                      const char *path, struct shared_base *base)
{
    int passed = view_same_at(then, common, path);
    if (passed)
        return passed;
    /* A base that has moved there has met the working tree by itself. */
    int unmoved = view_same_at(then, base->old, path);
    int taken = unmoved > 0 ? takes_shared(selection, common, path) : unmoved;
    if (taken <= 0)
        return taken == -EFBIG || taken == -ESTALE ? 0 : taken;

    struct attr file, accepted;
    TRY(base->new ? 0 : view_copy(base->old, &base->new));
    TRY(view_probe_blob(common, path, &file));
    TRY(view_probe_blob(selection->accepted, path, &accepted));
    if (!file.inode)
        return view_remove(base->new, path);
    TRY(view_graft(base->new, path, common, path));
    return view_set_marks(base->new, path, accepted.marks);
}

static int share_with(const struct selection *selection, struct shared_base *base)
{
    AUTO(view) struct view *other = NULL;
    AUTO(view) struct view *common = NULL;
    AUTO(view) struct view *then = NULL;
    AUTO(changes) struct changes shared = { 0 };
    int r = view_peek(view_client(selection->work), base->workspace, &other);
    if (r == 0)
        r = view_ancestor(selection->work, other, &common);
    /* Two forks of the repository share only a scan, which has no base. */
    if (r == 0)
        r = view_link(common, LINK_BASE, &then);
    if (r < 0)
        return r == -ENOENT ? 0 : r;
    TRY(view_link(other, LINK_BASE, &base->old));
    TRY(view_changes(then, common, 0, &shared));
    VEC_EACH (change, &shared)
        if (map_has(&selection->paths, change->path))
            TRY(share_path(selection, common, then, change->path, base));
    return 0;
}

int siblings_share(const struct workspace *workspace, const struct selection *selection,
                   struct shared_bases *out)
{
    AUTO(workspaces) struct workspaces all = { 0 };
    TRY(workspace_list(view_client(selection->work), &all));
    VEC_EACH (other, &all) {
        if (other->id == workspace->id || !text_equal(other->worktree, workspace->worktree) ||
            (!*other->parent && !*workspace->parent))
            continue;
        VEC_PUSH(out, (struct shared_base){ xstrdup(other->name), other->id });
        struct shared_base *base = &out->items[out->count - 1];
        TRY(share_with(selection, base));
        if (!base->new) {
            free(base->workspace);
            view_drop(&base->old);
            out->count--;
        }
    }
    return 0;
}

int siblings_take_back(struct checkout *checkout, struct client *client,
                       const struct shared_bases *shared, struct shared_bases *out)
{
    VEC_EACH (base, shared) {
        AUTO(view) struct view *live = NULL;
        TRY(last_merge_workspace(client, base->workspace, base->workspace_id, &live));
        if (!live || !base->old)
            continue;
        VEC_PUSH(out, (struct shared_base){ xstrdup(base->workspace), base->workspace_id });
        struct view **next = &out->items[out->count - 1].new;
        TRY(view_link(live, LINK_BASE, next));
        TRY(base_take_back(checkout, NULL, base->old, base->new, next));
    }
    return 0;
}
