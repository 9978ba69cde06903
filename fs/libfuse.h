/* The version of libfuse's interface that wsfs is written against. */
#pragma once

#include "util/thread.h"

#define FUSE_USE_VERSION 314
#include <fuse_lowlevel.h>

/* Wraps each reply and notification. A reply can lead to a `forget`, and a notification can wait
 * for a request, either of which may need any lock. */
#define TO_KERNEL(call) (assert_unlocked(RANK_NONE), call)
