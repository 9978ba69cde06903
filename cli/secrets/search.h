/* The search of a tree for secrets that no rule covers. */
#pragma once

#include "client/view.h"
#include "secrets/known/known.h"
#include "sync/model/secret_context.h"

/* The first of its kind in a file. */
struct sighting {
    char *path;
    const char *kind; /* static */
    char *key;        /* that it stands under, or "" */
    uint64_t line, count;
};

struct search {
    const struct secret_context *secrets;
    const struct scan_report *report; /* of the tree's scan */
    bool all;                         /* dependency trees, and binary and large files, too */

    VEC(struct sighting) sightings; /* sorted by path */
    uint64_t skipped;               /* files and trees, for want of `all` */
    struct strings unread;
};

int search_view(struct search *search, struct view *view);
void search_drop(struct search *search);
