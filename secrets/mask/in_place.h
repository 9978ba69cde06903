/* Merge-back for a file that is masked by its contents. Such a file may be a program, or prose, so
 * a secret is not found again by its key but by the text around its placeholder. */
#pragma once

#include "secrets/mask/reading.h"
#include "secrets/mask/restore.h"

/* As secret_restore. `path` is safe to print. */
int in_place_restore(const struct reading *host, const struct secret_edit *edit, const char *path,
                     struct secret_restored *out);
