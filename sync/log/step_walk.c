/* The files before and after one step, apart from those of steps that ran beside it. */
#include "sync/log/steps.h"
#include "util/text.h"

/* A row of the journal that changed the tree. */
struct write {
    uint64_t row, step;
    const char *note; /* the name of the note or link that it set, or NULL */
};

struct step_walk {
    const struct step_log *log;
    VEC(struct write) writes; /* by row */
    struct view *cursor;      /* never changed, so that it can be rewound further */
    uint64_t moment;
};

DEFINE_ORDER(compare_writes, struct write, row)

struct step_walk *step_walk_new(const struct step_log *log)
{
    struct step_walk *walk = xcalloc(1, sizeof *walk);
    walk->log = log;
    VEC_EACH (step, &log->history) {
        VEC_EACH (op, &step->ops) {
            const char *note = text_equal(op->op, "note") ? op->path : NULL;
            if (note || step_op_writes(op))
                VEC_PUSH(&walk->writes, (struct write){ op->row, step->number, note });
        }
    }
    VEC_SORT(&walk->writes, compare_writes);
    return walk;
}

void step_walk_free(struct step_walk *walk)
{
    if (!walk)
        return;
    view_drop(&walk->cursor);
    free(walk->writes.items);
    free(walk);
}

void step_views_drop(struct step_views *views)
{
    view_drop(&views->before);
    view_drop(&views->after);
    *views = (struct step_views){ 0 };
}

/* Gives a copy of the workspace at that moment. */
static int seek(struct step_walk *walk, uint64_t moment, struct view **out)
{
    if (!walk->cursor || walk->moment != moment) {
        struct view *from =
            walk->cursor && walk->moment > moment ? walk->cursor : walk->log->present;
        struct view *earlier = NULL;
        TRY(view_rewind(from, moment, &earlier));
        view_drop(&walk->cursor);
        walk->cursor = earlier;
        walk->moment = moment;
    }
    return view_copy(walk->cursor, out);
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
static int take_back_run(struct step_walk *walk, const struct write *first,
                         const struct write *last, struct map *settled, struct step_views *out)
{
    AUTO(step_views) struct step_views run = { 0 };
    AUTO(changes) struct changes changes = { 0 };
    TRY(seek(walk, last->row, &run.after));
    TRY(seek(walk, first->row - 1, &run.before));
    TRY(view_changes(run.before, run.after, CHANGES_GIT, &changes));
    for (size_t i = changes.count; i-- > 0;) {
        const struct change *change = &changes.items[i];
        TRY(copy_path(out->before, change->path, run.before, &change->before));
        if (!map_has(settled, change->path))
            TRY(copy_path(out->after, change->path, run.after, &change->after));
        map_put(settled, change->path, NULL);
    }
    for (const struct write *write = first; write <= last; write++)
        if (write->note)
            TRY(view_copy_note(out->before, write->note, run.before));
    return 0;
}

/* The index of the first write at or after the row. */
static size_t first_write_from(const struct step_walk *walk, uint64_t row)
{
    size_t low = 0, high = walk->writes.count;
    while (low < high) {
        size_t middle = low + (high - low) / 2;
        if (walk->writes.items[middle].row < row)
            low = middle + 1;
        else
            high = middle;
    }
    return low;
}

void step_walk_join(struct step_walk *walk, const struct history_step *step, uint64_t into)
{
    size_t end = first_write_from(walk, step->ops.items[step->ops.count - 1].row + 1);
    for (size_t at = first_write_from(walk, step->ops.items[0].row); at < end; at++)
        if (walk->writes.items[at].step == step->number)
            walk->writes.items[at].step = into;
}

int step_walk_views(struct step_walk *walk, const struct history_step *step, struct step_views *out)
{
    uint64_t first_row = step->ops.items[0].row,
             last_row = step->ops.items[step->ops.count - 1].row;
    const struct write *writes = walk->writes.items;
    size_t begin = first_write_from(walk, first_row), end = first_write_from(walk, last_row + 1);
    bool alone = true;
    for (size_t at = begin; at < end; at++)
        alone &= writes[at].step == step->number;

    *out = (struct step_views){ 0 };
    TRY(seek(walk, last_row, &out->after));
    TRY(seek(walk, alone ? first_row - 1 : last_row, &out->before));
    AUTO(map) struct map settled = { 0 };
    while (!alone && end > begin) {
        size_t last = --end;
        if (writes[last].step != step->number)
            continue;
        while (end > begin && writes[end - 1].step == step->number)
            end--;
        TRY(take_back_run(walk, &writes[end], &writes[last], &settled, out));
    }
    return 0;
}
