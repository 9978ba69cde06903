/* How two views differ, in git's terms: regular files and symbolic links, and nothing in a .git. */
#pragma once

#include "client/view_ops.h"
#include "sync/diff/work_rules.h"
#include "sync/git/pathspec.h"
#include "sync/model/known_values.h"
#include "util/map.h"

/* One file. A side on which the path is absent, a directory, a socket or a FIFO has inode 0, so a
 * file that became a directory is a deletion, and an addition for each file under it. */
struct delta {
    char *path;
    char *from; /* the path on the `before` side of a rename; else NULL */
    struct attr before, after;
    char status;         /* as in git: A, D, M, T (file against link) or R */
    unsigned similarity; /* of a rename, in percent */
    bool faint;   /* it is one only by a last line that has no end, which older gits do not count */
    bool ignored; /* it is no work, or else a masked file that the host ignores */
    enum work_verdict verdict; /* WORK_PLAIN for what the base tracks */
    bool masked;               /* the base holds a masked credential file at this path */
};

static inline const char *delta_old_path(const struct delta *delta)
{
    return delta->from ? delta->from : delta->path;
}

/* Whether it is work only by the workspace's doing: its git tracks it, or its rules let it in. */
static inline bool delta_is_admitted(const struct delta *delta)
{
    return !delta->ignored && (delta->verdict == WORK_TRACKED || delta->verdict == WORK_UNIGNORED);
}

struct changeset {
    struct delta *items; /* by path */
    size_t count, room;
    struct strings dirs_made, dirs_gone; /* sorted; chosen by the same rules as files */
    size_t ignored;                      /* files that were left out for being ignored */
    struct strings ignored_here; /* those by the workspace's rules alone: "DIR/" or a file */
    struct view *before, *after; /* borrowed, as is the checkout */
    struct checkout *checkout;
    bool ignore_space; /* see patch_ignore_space */
};

enum {
    CHANGESET_IGNORED = 1 << 0,     /* keep ignored files; edits to masked ones are always kept */
    CHANGESET_RENAMES = 1 << 1,     /* pair deletions with additions; never masked files */
    CHANGESET_PERMISSIONS = 1 << 2, /* every permission bit counts, not only the owner's x */
};

struct changeset_request {
    struct checkout *checkout;
    struct view *before, *after;
    struct view *base;         /* whose marks say what is tracked and masked; NULL for `before` */
    struct pathspec *pathspec; /* NULL for everything */
    const struct map *only;    /* if not NULL, only these paths and what lies under them */
    unsigned flags;
    struct view *work; /* whose index and ignore rules say what is work; NULL for `after` */
};

/* An ignored masked file that was deleted counts as ignored; one that was edited is kept. */
int changeset_make(const struct changeset_request *request, struct changeset *out);
/* Leaves the ignored files out after all, masked ones too, and appends their paths. */
void changeset_omit_ignored(struct changeset *set, struct strings *omitted);
/* Adds a finding for each of `ignored_here`. */
struct findings;
void changeset_note_ignored(const struct changeset *set, struct findings *findings);
/* NULL if there is no delta whose `path` this is. */
struct delta *changeset_find(const struct changeset *set, const char *path);
void changeset_drop(struct changeset *set);

/* 100644, 100755, 120000 or 0, in octal. */
uint32_t delta_git_mode(const struct attr *attr);
