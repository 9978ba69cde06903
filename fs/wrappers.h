/* Agents run each command through kilobytes of set-up. */
#pragma once

#include "util/buf.h"

/* The command inside a known wrapper, which the caller owns; or NULL if this is none. */
char *wrapper_command(const struct strings *arguments);
