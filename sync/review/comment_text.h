/* Comments as text for a prompt, and as JSON. */
#pragma once

#include "sync/review/comments.h"
#include "util/json.h"

enum comment_form {
    COMMENTS_PROMPT,      /* for an agent that has the `wsfs` command */
    COMMENTS_TOOL_PROMPT, /* for one that has the MCP tools */
    COMMENTS_JSON,
};

/* An array of objects with id, workspace, path, line, end_line, state, quote, text, time, resolved
 * and replies, each with author, text and time. */
json_t *comments_json(const struct workspace *workspace, const struct comments *list);
/* Appends at most `most` bytes, which are safe on a terminal; no prompt if the list is empty. If
 * not all fits, earlier replies give way and then later comments, and the result says so. */
void comments_print(const struct workspace *workspace, const struct comments *list,
                    enum comment_form form, size_t most, struct buf *out);
/* Reads the open comments and prints them so. Returns how many there are. */
int comments_print_open(const struct commented *of, enum comment_form form, size_t most,
                        struct buf *out);
