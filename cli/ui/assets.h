/* The page's files, which the program carries inside itself. None holds anything of a repository.
 */
#pragma once

#include "util/base.h"

struct asset {
    const char *path, *type;
    const char *start, *end;
};

/* Fails, with the reason, in a build without the page. */
int assets_check(void);
/* The page finds its own way, so any path that is no file's gets the document. */
const struct asset *assets_find(const char *path);
