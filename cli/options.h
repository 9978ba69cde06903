/* Reading a command line into a struct cli. */
#pragma once

#include "cli/cli.h"

/* Options may stand anywhere before "--". cli->command stays NULL if none is named. */
int options_parse(struct cli *cli, char **argv);
/* Whether the command got as many words as it takes. */
int options_check(const struct cli *cli);
void cli_drop(struct cli *cli);
