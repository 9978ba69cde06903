/* A workspace that update, undo or restore is about to change. */
#pragma once

#include "cli/cli.h"
#include "sync/apply/merge_lock.h"
#include "sync/merge/ws_edit.h"

/* It holds pointers to itself. */
struct editing {
    struct workspace workspace;
    struct merge_lock lock;
    struct ws_edit edit;
    struct outcome outcome;
};

/* Takes the merge lock, and mounts the workspace. `spec` is NAME or NAME@POINT. */
int editing_open(struct cli *cli, const char *spec, struct editing *out);
void editing_drop(struct editing *editing);

/* As summary_print. With `list`, the JSON goes there and is not printed. */
int editing_tell(const struct cli *cli, const struct editing *editing, const char *done,
                 const char *nothing, json_t *more, json_t *list);
