/* The commands of this folder, and what they share. */
#pragma once

#include "cli/cli.h"
#include "sync/apply/merge_lock.h"

extern const struct cli_command cli_merge, cli_update, cli_undo, cli_restore, cli_review;
extern const struct cli_command cli_comment, cli_comments, cli_bisect;

/* Takes the working tree's turn to move files and bases, and says so if it has to wait. */
int cli_take_merge_lock(const struct cli *cli, struct merge_lock *out);
/* -EINVAL for NAME@POINT, where only a workspace's present will do. */
int cli_refuse_point(const struct cli *cli, const char *spec);
