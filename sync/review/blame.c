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

static int blame_step(const struct step_views *views, const struct history_step *step,
                      struct checkout *checkout, const struct pieces *file, struct blame *out)
{
    AUTO(sample) struct sample before = { 0 };
    AUTO(sample) struct sample after = { 0 };
    TRY(read_sample(checkout, views->before, file->delta, &before));
    TRY(read_sample(checkout, views->after, file->delta, &after));
    if (!out->renamed && after.has_new_name && !before.has_new_name)
        out->renamed = step->number;
    if (!out->moded && (before.attr.mode ^ after.attr.mode) & S_IXUSR)
        out->moded = step->number;
    AUTO(hunks) struct hunks edits = { 0 };
    TRY(hunks_make(&before.text, &after.text, 0, &edits));
    TRY(claim(&edits, true, &after.text, &file->patch.after, step->number, out->added_by));
    return claim(&edits, false, &before.text, &file->patch.before, step->number, out->removed_by);
}

/* Whether no older step could be named for anything. */
static bool is_complete(const struct blame *blame, const struct pieces *file)
{
    VEC_EACH (piece, file) {
        if (piece->kind == PIECE_RENAME || piece->kind == PIECE_MODE) {
            if (!(piece->kind == PIECE_RENAME ? blame->renamed : blame->moded))
                return false;
            continue;
        }
        for (size_t line = piece->new_first; line < piece->new_end; line++)
            if (!blame->added_by[line])
                return false;
        for (size_t line = piece->old_first; line < piece->old_end; line++)
            if (!blame->removed_by[line])
                return false;
    }
    return true;
}

static int follow_trail(struct path_trail *trail, struct checkout *checkout,
                        const struct pieces *file, struct blame *out)
{
    for (int runs = 0; runs < BLAME_STEPS_MAX; runs++) {
        AUTO(step_views) struct step_views views = { 0 };
        const struct history_step *step;
        int r = path_trail_back(trail, &step, &views);
        out->last = out->last ?: step ? step->number : 0;
        if (r < 0 || !step || file->too_large || file->patch.binary)
            return r;
        TRY(blame_step(&views, step, checkout, file, out));
        if (is_complete(out, file))
            break;
    }
    return 0;
}

int blame_file(struct step_walk *walk, struct checkout *checkout, const struct pieces *file,
               struct blame *out)
{
    *out = (struct blame){ .added_by = xcalloc(file->after.count + 1, sizeof(uint64_t)),
                           .removed_by = xcalloc(file->before.count + 1, sizeof(uint64_t)) };
    AUTO(path_trail) struct path_trail trail = { 0 };
    TRY(path_trail_open(walk, ARGV(file->delta->path, file->delta->from), BLAME_STEPS_MAX, &trail));
    int r = follow_trail(&trail, checkout, file, out);
    out->steps = trail.steps;
    trail.steps = (struct history){ 0 };
    return r == -ESTALE || r == -EFBIG ? 0 : r;
}

void blame_drop(struct blame *blame)
{
    history_drop(&blame->steps);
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
