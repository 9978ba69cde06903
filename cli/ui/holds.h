/* The holds that a page has been shown, and which of them the person has approved. An approval is
 * of one path for one reason, so it lets through nothing that was not read. It is never stored. */
#pragma once

#include "sync/gate/gate.h"

/* Zero is empty. */
struct holds {
    struct map numbers; /* from a path, a NUL and a reason, to a size_t */
    VEC(bool) approved; /* by number */
};

void holds_drop(struct holds *holds);
/* The same path and reason always get the same number. */
size_t holds_number(struct holds *holds, const struct path_finding *finding);
/* Adds the paths of the findings that are approved, and returns whether there was one. */
bool holds_grant(struct holds *holds, const struct findings *findings, struct gate_approvals *out);
