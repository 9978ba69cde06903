/* Finding the files of the user's that a private home gets, and which links lead to them. */
#pragma once

#include "cli/setup/setup.h"
#include "util/map.h"

struct copier {
    struct setup *setup; /* with its layout */
    const char *worktree;
    /* Resolved paths. A link may lead into what any profile lists, and to nothing else of theirs.
     */
    struct strings listed, withheld;
    struct map shared; /* the paths at which the sandbox shows something of the host's anyway */
    struct map passed_over; /* other paths that a tree is copied without */
    uint64_t seed;
};

/* The lists have usual paths, as for user_file_path. The set-up has its sieve. */
void copier_open(struct copier *copier, struct setup *setup, const char *worktree,
                 const struct strings *listed, const struct strings *withheld);
void copier_drop(struct copier *copier);

/* Appends the usual paths that a row of `copy` stands for. Its last part may be a pattern. */
void copies_expand(const char *row, struct strings *out);
/* Adds a file or a tree to the set-up's home_files. What is left out gets a warning. */
void copier_add(struct copier *copier, const char *usual);
/* Appends one file as it is. *alias, which the caller owns, is for sieve_pass. */
int copier_read(const struct copier *copier, const char *usual, struct buf *out, char **alias);
/* Whether the user shares this path of the home, so that a copy would be in the way. */
bool copier_is_shared(const struct copier *copier, const char *place);
void copier_warn(const struct copier *copier, const char *place, int failure);
