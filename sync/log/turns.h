/* A log's steps, by the prompt that they answer. */
#pragma once

#include "sync/log/steps.h"

/* All of it belongs to the log. */
struct turn {
    uint64_t number;
    int64_t time;
    const char *prompt;                     /* NULL if it is no longer kept */
    VEC(const struct history_step *) steps; /* oldest first */
};

struct turns {
    struct turn *items; /* by number */
    size_t count, room;
};

void turns_list(const struct step_log *log, struct turns *out);
void turns_drop(struct turns *list);
/* NULL if there is none. */
const struct turn *turns_find(const struct turns *turns, uint64_t number);
