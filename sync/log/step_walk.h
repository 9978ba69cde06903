/* A workspace's files at earlier moments, and before and after its steps. */
#pragma once

#include "sync/log/steps.h"

/* Ask for later moments first, and the journal is undone only once. Set `present`, which is
 * borrowed, and leave the rest zero. */
struct step_walk {
    struct view *present;
    VEC(struct view *) waypoints; /* latest first; never changed, so they can be rewound */
};

void step_walk_drop(struct step_walk *walk);
/* Gives a copy of the workspace at that moment. */
int step_walk_to(struct step_walk *walk, uint64_t moment, struct view **out);

/* One step alone: two views that differ by the step's writes and no others, though other steps ran
 * at the same time. Where two such steps took turns on one file, the other's writes in between are
 * included. If none did, they are the moments before its first write and after its last. */
struct step_views {
    struct view *before, *after;
};

void step_views_drop(struct step_views *views);
/* The step may be one from step_join. */
int step_walk_views(struct step_walk *walk, const struct history_step *step,
                    struct step_views *out);
