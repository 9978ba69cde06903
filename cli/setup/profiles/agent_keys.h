/* Binding an agent's keys to its vendor or to the user's gateway, or else its subscription. */
#pragma once

#include "cli/setup/setup.h"

/* Adds the credentials, their rules and their variables. The agent's rows are well-formed. */
int agent_keys_bind(struct setup *setup, struct agent *agent);
/* Appends the words of a row. */
void agent_keys_split(const char *row, struct strings *out);
