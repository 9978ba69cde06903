/* Each step's own difference is matched against the workspace's text for what it added, and against
 * the base's for what it removed. The latest step to claim a line has it. */
#include "sync/review/blame.h"

#include "client/view_ops.h"
#include "util/error.h"
#include "util/text.h"

enum {
    BLAME_STEPS_MAX = 200, /* for one file; what older ones wrote goes unnamed */
    BLAME_SIZE_MAX = 8 << 20,
};

bool blame_step_touches(const struct history_step *step, const char *path)
{
    VEC_EACH (op, &step->ops) {
        if (!step_op_writes(op))
            continue;
        if (step_op_moves(op) ? path_within(path, op->path) || path_within(path, op->from)
                              : text_equal(path, op->path))
            return true;
    }
    return false;
}

struct sample {
    struct attr attr;
    bool has_new_name;
    struct buf text;
};

static void sample_drop(struct sample *sample)
{
    buf_drop(&sample->text);
}

static int read_sample(struct checkout *checkout, struct view *view, const struct delta *delta,
                       struct sample *out)
{
    TRY(view_probe_file(view, delta->path, &out->attr));
    out->has_new_name = out->attr.inode;
    const char *path = out->has_new_name ? delta->path : delta_old_path(delta);
    TRY(view_probe_file(view, path, &out->attr));
    TRY(view_read_probed(view, path, &out->attr, BLAME_SIZE_MAX, &out->text));
    return checkout_line_ends_to_git(checkout, path, &out->text);
}

/* Gives the step those lines of `whole` that stand for the lines of `text` which the edits added,
 * or else removed. */
static int claim(const struct hunks *edits, bool added, const struct buf *text,
                 const struct buf *whole, uint64_t step, uint64_t *owners)
{
    AUTO(hunks) struct hunks drift = { 0 };
    TRY(hunks_make(text, whole, 0, &drift));
    size_t next = 0;
    ptrdiff_t shift = 0;
    VEC_EACH (edit, edits) {
        size_t count = added ? edit->new_count : edit->old_count;
        size_t first = lines_index(added ? edit->new_start : edit->old_start, count);
        for (size_t line = first; line < first + count; line++) {
            size_t start = SIZE_MAX;
            for (; next < drift.count; next++, start = SIZE_MAX) {
                const struct hunk *hunk = &drift.items[next];
                start = lines_index(hunk->old_start, hunk->old_count);
                if (line < start + hunk->old_count)
                    break;
                shift += (ptrdiff_t)hunk->new_count - (ptrdiff_t)hunk->old_count;
            }
            if (line < start && !owners[line + shift])
                owners[line + shift] = step;
        }
    }
    return 0;
}

static int blame_step(struct step_walk *walk, const struct history_step *step,
                      struct checkout *checkout, const struct pieces *file, struct blame *out)
{
    AUTO(step_views) struct step_views views = { 0 };
    AUTO(sample) struct sample before = { 0 };
    AUTO(sample) struct sample after = { 0 };
    TRY(step_walk_views(walk, step, &views));
    TRY(read_sample(checkout, views.before, file->delta, &before));
    TRY(read_sample(checkout, views.after, file->delta, &after));
    if (!out->renamed && after.has_new_name && !before.has_new_name)
        out->renamed = step->number;
    if (!out->moded && (before.attr.mode ^ after.attr.mode) & S_IXUSR)
        out->moded = step->number;
    AUTO(hunks) struct hunks edits = { 0 };
    TRY(hunks_make(&before.text, &after.text, 0, &edits));
    TRY(claim(&edits, true, &after.text, &file->patch.after, step->number, out->added_by));
    return claim(&edits, false, &before.text, &file->patch.before, step->number, out->removed_by);
}

int blame_file(const struct step_log *log, struct checkout *checkout, const struct pieces *file,
               struct blame *out)
{
    *out = (struct blame){ xcalloc(file->after.count + 1, sizeof(uint64_t)),
                           xcalloc(file->before.count + 1, sizeof(uint64_t)) };
    const struct delta *delta = file->delta;
    AUTO(step_walk) struct step_walk *walk = step_walk_new(log);
    for (size_t i = log->history.count, seen = 0; i-- > 0 && seen < BLAME_STEPS_MAX;) {
        const struct history_step *step = &log->history.items[i];
        if (!blame_step_touches(step, delta->path) &&
            !(delta->from && blame_step_touches(step, delta->from)))
            continue;
        if (!seen++)
            out->last = step->number;
        if (file->too_large || file->patch.binary)
            break;
        int r = blame_step(walk, step, checkout, file, out);
        if (r == -ESTALE || r == -EFBIG)
            break;
        TRY(r);
    }
    return 0;
}

void blame_drop(struct blame *blame)
{
    free(blame->added_by);
    free(blame->removed_by);
}

bool blame_names(const struct blame *blame, const struct piece *piece, uint64_t step)
{
    if (piece->kind == PIECE_RENAME || piece->kind == PIECE_MODE)
        return step == (piece->kind == PIECE_RENAME ? blame->renamed : blame->moded);
    bool claimed = false, named = false;
    for (size_t line = piece->new_first; line < piece->new_end; line++) {
        claimed |= blame->added_by[line] != 0;
        named |= blame->added_by[line] == step;
    }
    for (size_t line = piece->old_first; line < piece->old_end; line++) {
        claimed |= blame->removed_by[line] != 0;
        named |= blame->removed_by[line] == step;
    }
    return named || (!claimed && piece->kind == PIECE_WHOLE && step == blame->last);
}
