/* What a person turned down in a review. It is a note in the workspace, so forks inherit it. A
 * change is known by its path and its own lines, not by where they stand: it stays rejected while
 * the file changes around it, and is new once it changes itself. */
#pragma once

#include "sync/gate/gate.h"
#include "sync/review/pieces.h"

struct rejections {
    struct map keys; /* a path, a NUL, and a digest */
    struct map paths;
};

int rejections_load(struct view *work, struct rejections *out);
/* Durably. */
int rejections_store(struct client *client, const char *name, const struct rejections *rejections);
void rejections_drop(struct rejections *rejections);

bool rejections_has(const struct rejections *rejections, const struct pieces *file,
                    const struct piece *piece);
void rejections_set(struct rejections *rejections, const struct pieces *file,
                    const struct piece *piece, bool rejected);

/* For struct merge: holds each file in which a rejected change is taken. */
int rejections_hold(const struct gate *gate, const struct changeset *taken, struct view *work);
