/* What /proc says of any process. */
#pragma once

#include <sys/types.h>

#include "util/base.h"

struct proc_stat {
    char name[16];
    bool is_zombie, has_terminal;
    pid_t parent, group, session;
    uint64_t started, cpu; /* in clock ticks: since boot, and used by the process itself */
};

/* Reads the start of /proc/PID/NAME, and ends it with a NUL. Returns the length, or 0. */
size_t proc_read(pid_t pid, const char *name, char *text, size_t room);
/* False if there is no such process. */
bool proc_stat(pid_t pid, struct proc_stat *out);
