/* What the user has told mise and direnv to trust in this repository, and nothing of any other. */
#pragma once

#include "cli/setup/profiles/own_setup.h"

int tool_trust_add(struct own_setup *own);
