/* A log's steps, by the prompt that they answer. */
#pragma once

#include "sync/log/steps.h"

struct turn {
    uint64_t number;
    int64_t time;
    char *prompt;         /* NULL if it is no longer kept */
    struct history steps; /* oldest first */
};

/* The number of the latest, or 0. Not every one up to there need be kept. */
int turn_latest(struct view *view, uint64_t *out);
/* -ENOENT if nothing of it is kept. */
int turn_read(struct view *view, uint64_t number, bool with_steps, struct turn *out);
void turn_drop(struct turn *turn);
