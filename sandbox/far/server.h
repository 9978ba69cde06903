/* `wsfs far-serve`: the process that has a run on another machine, and outlives its connections. It
 * is confined with the command, which could take it over, so home trusts nothing that it says. */
#pragma once

#include <stdbool.h>

/* The descriptors are those of folder.h. */
int far_serve(const char *own, const char *top, bool is_confined);
