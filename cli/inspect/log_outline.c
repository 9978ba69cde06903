#include "cli/inspect/log_outline.h"

#include <inttypes.h>

#include "sync/log/step_summary.h"
#include "util/error.h"
#include "util/text.h"

void outline_drop(struct outline *outline)
{
    free(outline->items);
}

static size_t count_folded(const struct outline_entry *entry)
{
    size_t count = 0;
    for (int noise = NOISE_NONE + 1; noise < NOISE_KINDS; noise++)
        count += entry->folded[noise];
    return count;
}

bool outline_is_folded(const struct outline_entry *entry)
{
    return count_folded(entry);
}

/* A snapshot's line needs its step. An install is worth its two lines, but not each rebuild of a
 * server that watches. */
static int judge_step(const struct noise_judge *judge, const struct history_step *step,
                      const struct history_step *later)
{
    AUTO(strings) struct strings labels = { 0 };
    int noise = noise_of(judge, step);
    if (noise <= NOISE_NONE)
        return noise;
    step_summary_snapshots(judge->log, step, &labels);
    if (labels.count)
        return NOISE_NONE;
    if (noise != NOISE_IGNORED || (later && later->pid == step->pid))
        return noise;
    AUTO(strings) struct strings paths = { 0 };
    step_paths(step, false, &paths);
    return paths.count > FOLD_ABOVE ? NOISE_NONE : noise;
}

int outline_make(const struct step_text *how, bool fold, uint64_t most, struct outline *out)
{
    AUTO(noise_judge) struct noise_judge judge = { 0 };
    const struct history *history = &how->log->history;
    const struct history_step *later = NULL;
    size_t left = history->count;
    TRY(fold ? noise_judge_open(how->log, how->checkout, &judge) : 0);
    out->complete = true;
    while (left && out->shown < most) {
        const struct history_step *step = &history->items[--left];
        if (!step_matches(step, how->pathspec)) {
            out->complete &= !how->pathspec;
            continue;
        }
        int noise = fold ? judge_step(&judge, step, later) : NOISE_NONE;
        TRY(noise);
        later = step;
        if (!noise || !out->count || !outline_is_folded(&out->items[out->count - 1]))
            VEC_PUSH(out, (struct outline_entry){ step, .turn = noise ? 0 : step_turn(step) });
        struct outline_entry *entry = &out->items[out->count - 1];
        entry->oldest = step;
        entry->folded[noise] += noise != NOISE_NONE;
        out->shown += !noise;
    }
    out->complete &= !left;
    return 0;
}

void outline_print_fold(const struct outline_entry *entry, struct printer *printer)
{
    static const char *const names[NOISE_KINDS] = {
        [NOISE_MODEL] = "model requests",
        [NOISE_READ] = "reads",
        [NOISE_IGNORED] = "ignored files",
        [NOISE_EMPTY] = "directories and temporary files",
    };
    size_t count = count_folded(entry);
    const char *before = "only ";
    printer_format(printer, NULL, "(%zu step%s with ", count, plural(count));
    for (int noise = NOISE_NONE + 1; noise < NOISE_KINDS; noise++) {
        if (entry->folded[noise]) {
            printer_format(printer, NULL, "%s%s", before, names[noise]);
            before = ", ";
        }
    }
    printer_line(printer, NULL, "; see --all)");
}
