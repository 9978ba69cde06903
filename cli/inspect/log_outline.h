/* Which steps of a log get lines of their own, and which are folded. */
#pragma once

#include "cli/inspect/step_text.h"
#include "sync/log/noise.h"
#include "sync/log/step_reader.h"

/* A step that is shown, and the folded ones that came after it. */
struct outline_entry {
    size_t folded[NOISE_KINDS];
    const struct history_step *step; /* NULL at the end; good until the next entry */
};

struct outline {
    const struct step_text *how;
    struct step_reader reader;
    struct noise_judge judge; /* zero if nothing is folded */
    uint64_t left;            /* steps that may still be shown */
    uint64_t matched;
    uint32_t later_pid; /* of the step that was read last */
};

/* It ends after `most` steps that are shown. */
int outline_open(const struct step_text *how, bool fold, uint64_t most, struct outline *out);
void outline_drop(struct outline *outline);
/* Newest first. */
int outline_next(struct outline *outline, struct outline_entry *out);
/* At the end: 1 if no step was left out, else 0. */
int outline_is_complete(struct outline *outline);
/* One line, if any steps are folded. */
void outline_print_fold(const struct outline_entry *entry, struct printer *printer);
