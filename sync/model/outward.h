/* The symbolic links that lead out of a working tree, as to a dependency beside the repository. */
#pragma once

#include "util/buf.h"

/* A note of a scan: as by wire_put_strings, each link's path and then its target. */
#define NOTE_OUTWARD "scan/outward"

struct outward_link {
    char *path;  /* from the top */
    char *place; /* absolute: what the link names */
    char *real;  /* the same, resolved */
    bool relative;
};

struct outward_links {
    struct outward_link *items;
    size_t count, room;
};

/* Whether a link at this path leads out by its own text. */
bool outward_leaves(const char *worktree, const char *path, const char *target);
bool outward_any(const struct buf *note);
/* Appends those of the note that now lead to a file or directory which a person might share: it is
 * no secret, and neither holds the working tree nor lies in it. */
void outward_resolve(const struct buf *note, const char *worktree, struct outward_links *out);
void outward_links_drop(struct outward_links *list);
/* Appends "a, b" for the first few, and to `command` what shares the first. */
void outward_describe(const struct outward_links *links, struct buf *names, struct buf *command);
