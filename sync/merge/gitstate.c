#include "sync/merge/gitstate.h"

#include "client/view_ops.h"
#include "sync/model/layout.h"
#include "util/text.h"

static bool only_grows(const char *inside)
{
    static const char *const dirs[] = { "objects", "lfs", "logs", LAYOUT_SETS };
    for (size_t i = 0; i < COUNT(dirs); i++)
        if (path_within(inside, dirs[i]))
            return true;
    return false;
}

/* Tables of what the object directory held then would mislead git now. */
static bool is_transient(const char *inside)
{
    return text_ends(inside, ".lock") || text_starts(inside, "objects/info/commit-graph") ||
           text_starts(inside, "objects/pack/multi-pack-index");
}

static bool is_whole_git(const struct change *change)
{
    const char *inside = path_inside_git(change->path);
    return inside && !*inside;
}

/* Puts or removes a whole .git, and skips `*at` over the changes under it. */
static int set_whole(struct view *result, struct view *source, const struct changes *changes,
                     size_t *at)
{
    const struct change *whole = &changes->items[*at];
    while (*at + 1 < changes->count && path_within(changes->items[*at + 1].path, whole->path))
        ++*at;
    TRY(view_remove(result, whole->path));
    return whole->after.inode ? view_graft(result, whole->path, source, whole->path)
                              : view_remove_parents(result, whole->path, source);
}

int gitstate_set(struct view *result, struct view *source)
{
    AUTO(changes) struct changes changes = { 0 };
    TRY(view_changes(result, source, CHANGES_GIT, &changes));
    for (size_t i = 0; i < changes.count; i++) {
        const struct change *change = &changes.items[i];
        const char *inside = path_inside_git(change->path);
        if (!inside)
            continue;
        if (!*inside && S_ISDIR(change->before.mode) != S_ISDIR(change->after.mode))
            TRY(set_whole(result, source, &changes, &i));
        else if (!is_transient(inside) && !(only_grows(inside) && change->before.inode))
            TRY(view_mirror(result, change->path, source));
    }
    return 0;
}

int gitstate_moved(struct view *a, struct view *b)
{
    AUTO(changes) struct changes changes = { 0 };
    TRY(view_changes(a, b, CHANGES_GIT, &changes));
    VEC_EACH (change, &changes) {
        const char *inside = path_inside_git(change->path);
        if (inside && !S_ISDIR(change->before.mode | change->after.mode) &&
            (path_within(inside, "refs") || text_equal(inside, "HEAD") ||
             text_equal(inside, "packed-refs")))
            return 1;
    }
    return 0;
}

static bool any_within(const struct changes *changes, const char *dir)
{
    VEC_EACH (change, changes)
        if (path_within(change->path, dir))
            return true;
    return false;
}

int gitstate_undo_whole(struct view *result, struct view *before, struct view *after)
{
    AUTO(changes) struct changes step = { 0 };
    AUTO(changes) struct changes since = { 0 };
    bool compared = false;
    TRY(view_changes(after, before, CHANGES_GIT, &step));
    for (size_t i = 0; i < step.count; i++) {
        const struct change *change = &step.items[i];
        if (!is_whole_git(change) || (change->before.inode && change->after.inode))
            continue;
        if (!compared)
            TRY(view_changes(after, result, CHANGES_GIT, &since));
        compared = true;
        ssize_t obstacle = view_obstacle(result, change->path);
        TRY((int)obstacle);
        if (!obstacle && !any_within(&since, change->path))
            TRY(set_whole(result, before, &step, &i));
    }
    return 0;
}
