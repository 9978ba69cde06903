/* What a value's own shape says of it. */
#pragma once

#include <stdbool.h>
#include <stddef.h>

/* From the least like a secret to the most. */
enum look {
    LOOK_NOTHING, /* no secret under any key: null, a reference, ./path, "your-key-here" */
    LOOK_WORDS,
    LOOK_ODD, /* as people's passwords are: letters with digits or signs */
    LOOK_TOKEN,
    LOOK_NEVER, /* as a threshold */
};

enum look shape_look(const char *text, size_t len);
/* Whether it is words and numbers joined by spaces or punctuation, with nothing token-like in it.
 * So are durations, paths, addresses, versions, locales and colours. */
bool shape_is_harmless(const char *text, size_t len);
/* Whether it mostly repeats one character, or counts through them, as examples do. */
bool shape_is_dull(const char *text, size_t len);
/* Whether it is the password that a service comes with, or that everybody gives one. */
bool shape_is_stock(const char *text, size_t len);
/* Whether the host is this machine, or has no domain, as a container's name has none. */
bool shape_is_local_host(const char *text, size_t len);
/* In a hook's command line or a deny rule: "$API_TOKEN", or the "*)" of "Bash(login --password *)".
 */
bool shape_stands_for_secret(const char *text, size_t len);
