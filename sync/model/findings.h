/* What an exchange has to say about single paths. */
#pragma once

#include "util/map.h"

enum finding_kind {
    FINDING_REFUSED,   /* no option lets it through */
    FINDING_HELD,      /* until --allow PATH */
    FINDING_CONFLICT,  /* with commits that the branch already has */
    FINDING_LEFT_OUT,  /* a change that stays behind in the workspace */
    FINDING_INHERITED, /* the user's own uncommitted work, now part of a commit */
    FINDING_NOTE,
};

struct path_finding {
    enum finding_kind kind;
    char *path; /* "" where it concerns no one file */
    char *reason;
};

struct findings {
    struct path_finding *items;
    size_t count, room;
    struct map seen;
};

/* Keeps only the first of one kind for a path, and returns where its reason is. */
char **findings_add(struct findings *list, enum finding_kind kind, const char *path,
                    const char *format, ...) PRINTF(4);
size_t findings_count(const struct findings *list, enum finding_kind kind);
/* Whether any is refused, held or a conflict: then nothing was done, and the exit status is 1. */
bool findings_block(const struct findings *list);
/* "refused", "held", "conflict", "left out", "inherited" or "note". */
const char *finding_kind_name(enum finding_kind kind);
void findings_drop(struct findings *list);
