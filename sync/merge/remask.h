/* A workspace keeps the placeholders that it was given, and the rules may have changed since: by a
 * setting, a template or a release. Before a plan, its side is brought to what the host's scan
 * shows, so that an old placeholder is never taken for a value. */
#pragma once

#include "sync/merge/plan.h"

/* Changes `base` and `work`, which must be private copies, at each masked file in which they
 * differ. One that cannot be brought over is refused in the plan's findings. */
int remask(const struct plan *plan, struct view *base, struct view *work);
