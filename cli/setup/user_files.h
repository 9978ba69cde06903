/* Files of the user's home on the host, named by their usual paths in it. */
#pragma once

#include "util/json.h"

/* Where it is, given CLAUDE_CONFIG_DIR, CODEX_HOME and the XDG variables; NULL if there is no home.
 * The caller owns the result. */
char *user_file_path(const char *usual);
/* Where programs with this environment look for it, relative to the home. The caller owns it. */
char *user_file_place(const char *usual, const struct strings *env);

/* Appends a regular file at an absolute path. It follows links, but none into a workspace or a
 * private home. The message of a failure does not name the file. */
int user_file_read_at(const char *path, struct buf *out);
int user_file_read(const char *usual, struct buf *out);
/* NULL unless it can be read and is JSON. The caller owns the result. */
json_t *user_file_json(const char *usual);
