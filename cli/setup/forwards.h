/* The services that a run forwards, from the user's settings and the command line. */
#pragma once

#include "cli/setup/setup.h"

/* Needs setup->layout. One that does not answer is an error if it was asked for just now; a
 * setting's is left out, with a warning. */
int forwards_load(const struct cli *cli, struct setup *setup);
