/* Which steps of a log get lines of their own, which are folded, and where turns begin. */
#pragma once

#include "cli/inspect/step_text.h"
#include "sync/log/noise.h"

/* One step, or some that follow each other and take one line. */
struct outline_entry {
    const struct history_step *newest, *oldest;
    size_t folded[NOISE_KINDS]; /* all 0 for a step that is shown */
    uint64_t turn;
};

struct outline {
    struct outline_entry *items; /* newest first */
    size_t count, room;
    size_t shown;
    bool complete; /* no step was passed over */
};

/* It ends after `most` steps that are shown. */
int outline_make(const struct step_text *how, bool fold, uint64_t most, struct outline *out);
void outline_drop(struct outline *outline);
bool outline_is_folded(const struct outline_entry *entry);
void outline_print_fold(const struct outline_entry *entry, struct printer *printer);
