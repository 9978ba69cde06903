/* `wsfs comments` in a sandbox: the agent reads a person's remarks, and answers them. */
#pragma once

/* Takes the words after the command's name. Returns the exit status, or a negative errno. */
int guest_comments(const char *const *words);
