/* gitignore patterns, matched as git matches them. Paths are relative to the top of the tree, with
 * no slash at either end. A finished set is safe to read from any thread. */
#pragma once

#include "util/buf.h"

struct ignore_pattern {
    char *text; /* as it was written */
    char *base; /* the directory that it applies beneath; "" for the top */
    char *glob; /* without the marks that the flags below stand for */
    size_t base_len, glob_len;
    size_t head, tail; /* how many bytes at each end of the glob are literal */
    bool negated, directories_only, anchored;
};

/* Later patterns win, so add a directory's before those of its children. Zero is empty. */
struct ignore {
    struct ignore_pattern *items;
    size_t count, room;
    bool fold_case;             /* as core.ignoreCase */
    const struct ignore *outer; /* what decides where none of these does, or NULL; borrowed */
};

/* Adds a pattern that a person gave. -EINVAL, with the cause, for one that git would pass over or
 * that can match nothing: empty, a comment, an open bracket, a last backslash, a ".." part. */
int ignore_add(struct ignore *set, const char *base, const char *pattern);
/* Adds the lines of the .gitignore in directory `base`. As in git, no line is an error. */
void ignore_add_text(struct ignore *set, const char *base, const char *text, size_t len);
/* Keeps the first `count` patterns: for a walk that leaves a directory. */
void ignore_truncate(struct ignore *set, size_t count);
void ignore_drop(struct ignore *set);

/* The last pattern that matches this path itself, negated or not, or NULL: for a walk that has
 * already judged the parents. */
const struct ignore_pattern *ignore_last(const struct ignore *set, const char *path,
                                         bool directory);
/* Whether that pattern, here or else in the outer sets, ignores the path. */
bool ignore_covers(const struct ignore *set, const char *path, bool directory);
/* The pattern that covers the path or one of its parents, or NULL. Never a negated one. */
const struct ignore_pattern *ignore_match(const struct ignore *set, const char *path,
                                          bool directory);

/* One glob against a whole path, in time bounded by the product of their lengths. Only "**" between
 * slashes matches a slash. */
bool glob_match(const char *glob, const char *text, size_t len, bool fold_case);
/* Appends the pattern that matches this path and no other. */
void ignore_quote(struct buf *out, const char *path);
