/* `wsfs mark` in a sandbox. */
#pragma once

/* Takes the words after the command's name. Returns the exit status, or a negative errno. */
int guest_mark(const char *const *words);
