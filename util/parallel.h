/* One function over many items, on several threads. */
#pragma once

#include "util/base.h"

typedef int parallel_fn(void *context, size_t index);

/* Calls `run` for each index below `count`, on the calling thread too. Another thread is started
 * for every `grain` items, up to a bound. Stops at the first error, and returns it with its
 * message. */
int parallel_each(size_t count, size_t grain, parallel_fn *run, void *context);
