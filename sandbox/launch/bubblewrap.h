/* What every bubblewrap of wsfs's has in common, here and on another machine. */
#pragma once

#include "util/process.h"

/* Appends the program and its namespaces. The command will be its first process. */
void bubblewrap_begin(struct strings *argv, bool new_network);
/* Waits for one that has failed, and gives -ENOEXEC with what it wrote to the file `complaints`. */
int bubblewrap_explain(struct process *bwrap, int complaints);
