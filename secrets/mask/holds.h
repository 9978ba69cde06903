/* Edits to a masked file that touch no secret, but could make the host give one away. */
#pragma once

#include "secrets/formats/format.h"
#include "util/map.h"

/* Adds "NAME what" to the list. */
void holds_add(struct strings *list, const struct field *field, const char *what);
/* Adds a reason for each such field of `after`. `secrets` has the names of the fields that hold a
 * secret, and gains those that refer to one. */
void holds_find(const struct document *before, const struct document *after, enum format_id format,
                struct map *secrets, struct strings *held);
