/* What a workspace has to merge, and how much of that is accepted. */
#pragma once

#include "sync/diff/patch.h"

struct selection {
    struct view *work, *base; /* borrowed */
    struct changeset set;     /* from the base to the workspace */
    struct view *accepted;    /* the base with what was accepted: the next base */
    struct view *brought;     /* the same, but with hunks as a person edited them; else NULL */
    struct map paths;         /* those in which the two differ from the base */
};

/* With nothing accepted yet. The request's `before` is the base, and its `after` the workspace. */
int selection_open(const struct changeset_request *request, struct selection *out);
void selection_drop(struct selection *selection);
/* Takes back all that was accepted. */
int selection_clear(struct selection *selection);

int selection_accept(struct selection *selection, const struct delta *delta);
int selection_accept_all(struct selection *selection);

/* Some of one file's change. The texts are in git's form, as those of its file_patch are. */
struct part {
    const char *path; /* either of the delta's */
    uint32_t mode;    /* git's, or 0 for no file */
    const struct buf *text;
    const struct buf *edited; /* what to merge instead of `text`, or NULL */
};

int selection_accept_part(struct selection *selection, const struct file_patch *patch,
                          const struct part *part);
