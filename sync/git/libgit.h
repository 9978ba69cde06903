/* libgit2, started only by the commands that use it: that takes milliseconds. */
#pragma once

#include "util/error.h"

/* Call before any other libgit2 function. Later calls cost nothing. Safe from any thread. */
int libgit_init(void);
/* Begins that on another thread, for a command that has git and the daemon to wait for first. It
 * must still call libgit_init before it exits. */
void libgit_init_ahead(void);

/* Turns a libgit2 result into 0 or a negative errno, with the message "cannot WHAT PATH: why". */
int libgit_check(int result, const char *what, const char *path);
