/* The blobs that a workspace's history lacks, because they once stood at a secret path. Under each
 * id the workspace has masked text or a notice, and the host has the real thing. */
#pragma once

#include "util/wire.h"

struct standin {
    char *id;       /* in hex */
    char *path;     /* where it stood, from the top of its checkout */
    char *checkout; /* the prefix of that checkout: "" for the top */
    char *rule;
    bool masked; /* or else hidden */
};

/* Sorted by id. One id comes once for each secret path that it stood at. */
struct standins {
    struct standin *items;
    size_t count, room;
};

void standins_drop(struct standins *list);

/* The first with this id, or NULL. */
const struct standin *standins_find(const struct standins *list, const char *id);
/* Whether this id stood at this path of its checkout. */
bool standins_stood_at(const struct standins *list, const char *id, const char *path);

/* One checkout's list, as the file LAYOUT_STANDINS holds it. Decoding adds to `out`. */
int standins_decode(const struct buf *file, const char *checkout, struct standins *out);
void standins_encode(const struct standins *list, struct buf *out);
/* Copies the stand-in. Call standins_sort after the last; it drops repeats. */
void standins_add(struct standins *list, const struct standin *standin);
void standins_sort(struct standins *list);
