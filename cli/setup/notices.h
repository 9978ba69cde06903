/* What `run` says once for each workspace. */
#pragma once

#include "cli/cli.h"

/* Says the text, unless one with this subject has been said of the workspace. */
void notice_once(const struct cli *cli, const struct workspace *workspace, const char *subject,
                 const char *text);
/* For what is dear to find out. */
bool notice_was_said(const struct cli *cli, const struct workspace *workspace, const char *subject);
