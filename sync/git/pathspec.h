/* git's pathspecs: prefixes, wildcards, and the magic top, exclude, literal, glob and icase. */
#pragma once

#include "sync/git/repo.h"

struct pathspec;

/* The words count from repo->prefix; absolute ones may name the working tree or the mount. With no
 * words *out is NULL. */
int pathspec_parse(const struct repo *repo, const struct strings *words, struct pathspec **out);
void pathspec_free(struct pathspec *pathspec);
DEFINE_DROP(pathspec, pathspec_free)

/* NULL matches everything. */
bool pathspec_matches(struct pathspec *pathspec, const char *path);
/* Whether a word names something under this directory. */
bool pathspec_looks_under(const struct pathspec *pathspec, const char *dir);
/* The first word, exclusions aside, that has matched nothing so far, or NULL. Borrowed. */
const char *pathspec_unmatched(const struct pathspec *pathspec);
/* Appends paths at or under which every match lies. False if one may lie anywhere. */
bool pathspec_roots(const struct pathspec *pathspec, struct strings *out);
