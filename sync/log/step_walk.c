#include "sync/log/step_walk.h"

#include "client/view_ops.h"
#include "util/text.h"

void step_walk_drop(struct step_walk *walk)
{
    VEC_FREE(&walk->waypoints, view, view_free(*view));
}

void step_views_drop(struct step_views *views)
{
    view_drop(&views->before);
    view_drop(&views->after);
    *views = (struct step_views){ 0 };
}

/* Leaves waypoints that are the further apart the further back they are from the last, so a walk
 * that must go forwards again repeats only about as many rows as it goes. */
static void thin_out(struct step_walk *walk)
{
    struct view **views = walk->waypoints.items;
    uint64_t here = view_moment(views[walk->waypoints.count - 1]);
    for (size_t i = walk->waypoints.count - 1; i-- > 1;) {
        uint64_t later = view_moment(views[i - 1]), earlier = view_moment(views[i + 1]);
        if (later - earlier > earlier - here)
            continue;
        view_free(views[i]);
        memmove(views + i, views + i + 1, (--walk->waypoints.count - i) * sizeof(struct view *));
    }
}

static struct view *last_waypoint(const struct step_walk *walk)
{
    return walk->waypoints.count ? walk->waypoints.items[walk->waypoints.count - 1] : walk->present;
}

int step_walk_to(struct step_walk *walk, uint64_t moment, struct view **out)
{
    while (walk->waypoints.count && view_moment(last_waypoint(walk)) < moment)
        view_free(walk->waypoints.items[--walk->waypoints.count]);
    if (view_moment(last_waypoint(walk)) > moment) {
        struct view *earlier = NULL;
        TRY(view_rewind(last_waypoint(walk), moment, &earlier));
        VEC_PUSH(&walk->waypoints, earlier);
        thin_out(walk);
    }
    return view_copy(last_waypoint(walk), out);
}

/* Makes one path as it is in `source`, where it is `wanted`. A directory that still holds
 * something, which is then another step's, stays. */
static int copy_path(struct view *view, const char *path, struct view *source,
                     const struct attr *wanted)
{
    if (wanted->inode)
        return S_ISDIR(wanted->mode) ? view_put_dir(view, path)
                                     : view_graft(view, path, source, path);
    AUTO(entries) struct entries inside = { 0 };
    int r = view_list(view, path, &inside);
    if (r < 0 && r != -ENOTDIR)
        return r == -ENOENT ? 0 : r;
    return inside.count ? 0 : view_remove(view, path);
}

/* Takes one unbroken run of the step's writes out of `before`, and puts into `after` the files that
 * no later run has `settled`: other steps may have written them since. */
static int take_back_run(struct step_walk *walk, const struct history_op *first,
                         const struct history_op *last, struct map *settled, struct step_views *out)
{
    AUTO(step_views) struct step_views run = { 0 };
    AUTO(changes) struct changes changes = { 0 };
    TRY(step_walk_to(walk, last->row, &run.after));
    TRY(step_walk_to(walk, first->row - 1, &run.before));
    TRY(view_changes(run.before, run.after, CHANGES_GIT, &changes));
    for (size_t i = changes.count; i-- > 0;) {
        const struct change *change = &changes.items[i];
        TRY(copy_path(out->before, change->path, run.before, &change->before));
        if (!map_has(settled, change->path))
            TRY(copy_path(out->after, change->path, run.after, &change->after));
        map_put(settled, change->path, NULL);
    }
    for (const struct history_op *op = first; op <= last; op++)
        if (text_equal(op->op, "note"))
            TRY(view_copy_note(out->before, op->path, run.before));
    return 0;
}

static bool changes_tree(const struct history_op *op)
{
    return step_op_writes(op) || text_equal(op->op, "note");
}

/* Appends, sorted, the rows between the step's ends in which others changed the tree. */
static int find_others(struct view *present, const struct history_step *step, struct numbers *out)
{
    uint64_t first = step->ops.items[0].row, last = step_last_row(step);
    AUTO(history) struct history all = { 0 };
    TRY(last - first < step->ops.count ? 0 : view_history_between(present, first, last, &all));
    VEC_EACH (other, &all)
        VEC_EACH (op, &other->ops)
            if (changes_tree(op) &&
                !bsearch(op, step->ops.items, step->ops.count, sizeof *op, history_op_order))
                VEC_PUSH(out, op->row);
    numbers_sort(out);
    return 0;
}

int step_walk_views(struct step_walk *walk, const struct history_step *step, struct step_views *out)
{
    const struct history_op *ops = step->ops.items;
    AUTO(numbers) struct numbers others = { 0 };
    *out = (struct step_views){ 0 };
    TRY(find_others(walk->present, step, &others));
    TRY(step_walk_to(walk, step_last_row(step), &out->after));
    TRY(step_walk_to(walk, others.count ? step_last_row(step) : ops->row - 1, &out->before));
    AUTO(map) struct map settled = { 0 };
    for (size_t end = others.count ? step->ops.count : 0; end;) {
        const struct history_op *last = &ops[--end];
        if (!changes_tree(last))
            continue;
        while (others.count && others.items[others.count - 1] > last->row)
            others.count--;
        while (end && (!others.count || ops[end - 1].row > others.items[others.count - 1]))
            end--;
        TRY(take_back_run(walk, &ops[end], last, &settled, out));
    }
    return 0;
}
