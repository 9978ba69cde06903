/* What programs on the host run without being asked to, as tables. Each ends with an empty row, and
 * each list has spaces between its words. docs/held-files.md says what belongs here. */
#pragma once

#define GATE_BY_INSTALL "installing packages runs or obeys it"

/* Any change to these is held. A pattern is gitignore's, at any depth and in any letter case. */
extern const struct gate_unasked_files {
    const char *reason, *patterns;
} gate_unasked_files[];

/* In these JSON files only some members count: those of `object`, or with NULL of the top, whose
 * names match a glob. */
extern const struct gate_unasked_keys {
    const char *file, *object, *globs;
} gate_unasked_keys[];

/* Globs for git's settings whose command line may name a script in the working tree. */
extern const char gate_command_settings[];
