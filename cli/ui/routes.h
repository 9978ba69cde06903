/* The API's table. */
#pragma once

#include "cli/ui/call.h"

struct route;

/* `path` is what follows /api/. Appends the words for the call; -ENOENT if there is no such one. */
int route_find(const char *method, const char *path, const struct route **out,
               struct strings *words);
int route_answer(const struct route *route, struct api_call *call);
/* Once no call is under way: frees what is kept between calls. */
void routes_release(void);
