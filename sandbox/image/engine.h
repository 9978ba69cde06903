/* podman and Docker, which only keep, build and export images. */
#pragma once

#include "sandbox/image/image.h"

/* Asks each engine that is installed, and has the first pull the image if none has it. Appends its
 * digest, and gives `out` its Env and User. */
int engine_find_image(const char *name, void (*say)(const char *format, ...), const char **engine,
                      struct buf *id, struct image *out);
/* Whether any engine has it. */
bool engine_has_image(const char *name);
/* Writes its files as a tar. */
int engine_export(const char *engine, const char *id, const char *path);
/* `options` end with the directory of the context. The engine shows its progress on stderr. */
int engine_build(const char *tag, const struct strings *options);
