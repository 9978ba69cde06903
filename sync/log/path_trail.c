#include "sync/log/path_trail.h"

#include "client/view_ops.h"
#include "util/text.h"

enum {
    NAMES_MAX = 256,
    ROUNDS_MAX = 4,
};

void path_trail_drop(struct path_trail *trail)
{
    history_drop(&trail->steps);
    free(trail->writes.items);
    view_drop(&trail->view);
}

/* What was moved away may have changed there, as an editor's backup does when it is removed. */
static bool add_later_names(const struct history *steps, struct strings *names)
{
    size_t known = names->count;
    VEC_EACH (step, steps) {
        VEC_EACH (op, &step->ops) {
            for (size_t i = 0; *op->from && i < known && names->count < NAMES_MAX; i++) {
                AUTO(mem) char *later = step_moved_path(names->items[i], op->from, op->path);
                if (later && !strings_has(names, later))
                    strings_add(names, later);
            }
        }
    }
    return names->count > known;
}

static bool touches(const struct history_op *op, const char *const *paths)
{
    for (; step_op_writes(op) && *paths; paths++)
        if (step_op_moves(op) ? path_within(*paths, op->path) || path_within(*paths, op->from)
                              : text_equal(*paths, op->path))
            return true;
    return false;
}

DEFINE_ORDER(by_row, struct trail_write, row)

int path_trail_open(struct step_walk *walk, const char *const *paths, size_t most,
                    struct path_trail *out)
{
    AUTO(strings) struct strings names = { 0 };
    AUTO(numbers) struct numbers steps = { 0 };
    *out = (struct path_trail){ walk };
    strings_add_all(&names, paths);
    TRY(most == SIZE_MAX ? 0 : view_find_steps(walk->present, CLUE_PATH, &names, 0, &steps));
    uint64_t first = steps.count > most ? steps.items[steps.count - most] : 0;
    int rounds = 0;
    do {
        history_drop(&out->steps);
        TRY(view_history_of(walk->present, &names, first, &out->steps));
    } while (++rounds < ROUNDS_MAX && add_later_names(&out->steps, &names));
    VEC_EACH (step, &out->steps)
        VEC_EACH (op, &step->ops)
            if (!text_equal(op->op, "remark"))
                VEC_PUSH(&out->writes, (struct trail_write){ op->row, step, touches(op, paths) });
    VEC_SORT(&out->writes, by_row);
    return view_copy(walk->present, &out->view);
}

/* Leaves so many writes. 1 if that took the walk. */
static int go_back(struct path_trail *trail, size_t left)
{
    AUTO(numbers) struct numbers rows = { 0 };
    for (size_t i = left; i < trail->writes.count; i++)
        VEC_PUSH(&rows, trail->writes.items[i].row);
    if (!rows.count)
        return 0;
    struct view *earlier = NULL;
    int r = view_take_back(trail->view, &rows, &earlier);
    TRY(r == -EDOM ? step_walk_to(trail->walk, rows.items[0] - 1, &earlier) : r);
    view_replace(&trail->view, earlier);
    trail->writes.count = left;
    return r == -EDOM;
}

int path_trail_back(struct path_trail *trail, const struct history_step **step,
                    struct step_views *out)
{
    const struct trail_write *writes = trail->writes.items;
    size_t end = trail->writes.count;
    *out = (struct step_views){ 0 };
    while (end && !writes[end - 1].touches)
        end--;
    *step = end ? writes[end - 1].step : NULL;
    if (!end)
        return 0;
    size_t first = end - 1;
    while (first && writes[first - 1].step == *step)
        first--;
    TRY(go_back(trail, end));
    TRY(view_copy(trail->view, &out->after));
    int walked = go_back(trail, first);
    TRY(walked);
    if (walked) {
        view_free(TAKE(out->after));
        TRY(step_walk_to(trail->walk, writes[end - 1].row, &out->after));
    }
    return view_copy(trail->view, &out->before);
}

int path_trail_finish(struct path_trail *trail)
{
    TRY(go_back(trail, 0));
    return 0;
}
