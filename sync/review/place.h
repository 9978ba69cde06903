/* Lines of a file, and where they are after later edits and renames. */
#pragma once

#include "sync/diff/changeset.h"

enum {
    PLACE_FILE_MAX = 16 << 20, /* in a larger file only the whole is a place */
};

/* The numbers are stored, and each is worse than the one before. */
enum place_state {
    PLACE_CURRENT,
    PLACE_CHANGED, /* the lines are those that took their place */
    PLACE_GONE,
    PLACE_FILE_GONE,
    PLACE_STATES,
};

extern const char *const place_state_names[PLACE_STATES];

struct place {
    char *path;         /* from the top; "" for the whole workspace */
    size_t first, last; /* from 1; both 0 for the whole file. Once gone, where they last were. */
    enum place_state state;
};

void place_drop(struct place *place);
/* PATH, PATH:LINE or PATH:LINE-LINE, from the directory `prefix` ("" or "src/"). */
int place_parse(const char *text, const char *prefix, struct place *out);
/* Fails, with the reason, unless the workspace has the place. A file that it has deleted from its
 * base will do as a whole. */
int place_check(struct view *work, const struct place *place);

/* Start with the first two members. It keeps the renames since one moment. */
struct place_finder {
    struct checkout *checkout;
    struct view *now;
    uint64_t moment;
    struct map renames;
};

void place_finder_drop(struct place_finder *finder);
/* Moves a place in `then` to where it is now, and appends its lines as they were, redacted. Views
 * with the same `moment` must have the same files; 0 is no moment. */
int place_follow(struct place_finder *finder, struct view *then, uint64_t moment,
                 struct place *place, struct buf *quote);
