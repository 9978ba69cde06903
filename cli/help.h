/* The table of commands, and what help prints from it. */
#pragma once

#include "cli/cli.h"

/* It ends with an empty row. */
extern const struct help_group {
    const char *title; /* NULL continues the group above */
    const struct cli_command *const *commands;
} help_groups[];

extern const struct cli_command cli_help_command;
/* The options that every command takes. */
extern const struct cli_option cli_common_options[];

/* Fails, suggesting the nearest name, if there is none. */
int help_find_command(const char *name, const struct cli_command **out);
/* Leaves the message for an unknown option, suggesting the nearest. */
int help_unknown_option(const struct cli_command *command, const char *word);
void help_print_overview(bool json);
void help_print_command(const struct cli_command *command, bool json);
