/* The hooks by which an agent marks its prompts and tool calls. Claude Code, Codex and Gemini CLI
 * write theirs in one form. */
#pragma once

#include "util/json.h"

/* As docs/harnesses.md has it, so that an agent whose user has that line runs it once. */
#define MARK_HOOK_COMMAND "wsfs mark --hook"

/* Appends a group to an event's hooks in `settings`, after the user's. Returns its index; or -1 if
 * they have that command, or are malformed. */
int mark_hooks_add(json_t *settings, const char *event);
