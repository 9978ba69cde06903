/* What /proc tells of the process behind a request. Unless it says otherwise, a function may wait
 * on a page fault in one of the daemon's mounts: hold no lock. */
#pragma once

#include <sys/types.h>

#include "util/buf.h"

enum {
    LINEAGE_MAX = 64
};

struct caller {
    pid_t pid, parent, group;
    uint64_t started; /* tells it from an earlier process of the same pid */
    char name[16];
    bool is_shell; /* it only starts other programs: a shell, or the likes of env and timeout */
    bool leads_terminal; /* it leads a session that has one */
};

/* A process and its ancestors, the nearest first. */
struct lineage {
    struct caller items[LINEAGE_MAX];
    size_t count;
};

/* Stops at the leader of the thread's process group, unless `whole`. Empty if it has gone. */
void lineage_read(pid_t thread, bool whole, struct lineage *out);
/* Going down from the group's leader, the first process that is no shell and no wrapper; if there
 * is none, the writer. It looks at the `most` nearest, and the lineage must not be empty. */
const struct caller *lineage_command(const struct lineage *lineage, size_t most);

/* Whether the thread's program is still the one named. Never waits. */
bool caller_is_still(pid_t thread, const char *name);
void caller_arguments(const struct caller *caller, struct strings *out);
/* Whether its current directory is `dir`, or below it. */
bool caller_works_in(const struct caller *caller, const char *dir);
/* Whether the thread's process has a TCP socket at this port of its own network. */
bool caller_has_port(pid_t thread, uint16_t port);
