/* Where one side renamed a directory, the files that the other added to it go along, as in git. */
#pragma once

#include "sync/merge/pairs.h"

/* Gives those files their new places among the pairs, and adds a finding for each. */
int moved_dirs_follow(const struct plan *plan, struct pairs *pairs);
