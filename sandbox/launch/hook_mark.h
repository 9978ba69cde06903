/* What an agent's hook is told of a prompt or a tool call, as a mark. */
#pragma once

#include "client/mark.h"
#include "util/json.h"

struct hook_mark {
    struct step_mark mark; /* points into the rest */
    json_t *input;
    struct buf text, path;
};

/* Reads the JSON of Claude Code's hooks, which Codex and Gemini CLI follow. `top` is where the
 * agent sees the workspace. Returns 1, or 0 for an event that makes no mark. */
int hook_mark_parse(const char *json, size_t len, const char *top, struct hook_mark *out);
void hook_mark_drop(struct hook_mark *hook);
