/* After wsfs has written in a workspace: git must still take each tracked file that is masked by
 * its contents for unchanged, if it is as the scan has it. See util/stand_in_names.h. */
#pragma once

#include "client/view.h"

/* Gives such files' entries their stat. An index that git holds, or that is damaged, stays. */
int gitdir_vouch(const char *mount, struct view *live);
