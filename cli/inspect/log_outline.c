#include "cli/inspect/log_outline.h"

#include <inttypes.h>

#include "sync/log/step_summary.h"
#include "util/error.h"
#include "util/text.h"

void outline_drop(struct outline *outline)
{
    step_reader_drop(&outline->reader);
    noise_judge_drop(&outline->judge);
}

static size_t count_folded(const struct outline_entry *entry)
{
    size_t count = 0;
    for (int noise = NOISE_NONE + 1; noise < NOISE_KINDS; noise++)
        count += entry->folded[noise];
    return count;
}

/* A snapshot's line needs its step. An install is worth its two lines, but not each rebuild of a
 * server that watches. */
static int judge_step(const struct noise_judge *judge, const struct history_step *step,
                      bool same_process)
{
    AUTO(strings) struct strings labels = { 0 };
    int noise = noise_of(judge, step);
    if (noise <= NOISE_NONE)
        return noise;
    step_summary_snapshots(judge->log, step, &labels);
    if (labels.count)
        return NOISE_NONE;
    if (noise != NOISE_IGNORED || same_process)
        return noise;
    AUTO(strings) struct strings paths = { 0 };
    step_paths(step, false, &paths);
    return paths.count > FOLD_ABOVE ? NOISE_NONE : noise;
}

int outline_open(const struct step_text *how, bool fold, uint64_t most, struct outline *out)
{
    *out = (struct outline){ how, { how->log->present }, .left = most };
    TRY(step_reader_narrow_to(&out->reader, how->pathspec));
    return fold ? noise_judge_open(how->log, how->checkout, &out->judge) : 0;
}

int outline_next(struct outline *outline, struct outline_entry *out)
{
    *out = (struct outline_entry){ 0 };
    if (!outline->left)
        return 0;
    STEP_EACH (step, &outline->reader) {
        if (!step_matches(step, outline->how->pathspec))
            continue;
        bool same_process = outline->matched && outline->later_pid == step->pid;
        int noise = outline->judge.log ? judge_step(&outline->judge, step, same_process) : 0;
        TRY(noise);
        outline->later_pid = step->pid;
        outline->matched++;
        if (!noise) {
            outline->left--;
            out->step = step;
            break;
        }
        out->folded[noise]++;
    }
    return 0;
}

int outline_is_complete(struct outline *outline)
{
    const struct step_text *how = outline->how;
    AUTO(step_reader) struct step_reader all = { how->log->present };
    uint64_t left = how->pathspec ? outline->matched : 0;
    STEP_EACH (step, how->pathspec ? &all : &outline->reader)
        if (!left--)
            return 0;
    return 1;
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
    if (!count)
        return;
    printer_format(printer, NULL, "(%zu step%s with ", count, plural(count));
    for (int noise = NOISE_NONE + 1; noise < NOISE_KINDS; noise++) {
        if (entry->folded[noise]) {
            printer_format(printer, NULL, "%s%s", before, names[noise]);
            before = ", ";
        }
    }
    printer_line(printer, NULL, "; see --all)");
}
