/* wsfs log --turns */
#pragma once

#include "cli/cli.h"
#include "cli/inspect/step_text.h"

/* The latest `most` turns, as text or as JSON. */
int log_turns_print(const struct cli *cli, const struct step_text *how, uint64_t most,
                    struct printer *printer);
