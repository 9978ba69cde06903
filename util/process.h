/* Other programs. Safe from any thread; the caller ignores SIGPIPE, and children get it back. */
#pragma once

#include <sys/types.h>

#include "util/buf.h"

enum {
    PROCESS_NULL = -1, /* /dev/null */
    PROCESS_PIPE = -2, /* a new pipe, whose other end is in struct process */
};

struct process_spec {
    const char *const *argv; /* argv[0] is a path, or is looked up as by process_find */
    char *const *env;        /* NULL: this process's own */
    const char *dir;         /* NULL: the current directory */
    bool new_session;
    const char *program; /* a path to run instead, so that argv[0] is only a name */
};

struct process {
    pid_t pid;        /* 0 when nothing runs */
    int in, out, err; /* pipes, or -1 */
};

/* Each of in, out and err is a descriptor to lend, PROCESS_NULL or PROCESS_PIPE. */
int process_start(const struct process_spec *spec, int in, int out, int err, struct process *child);
/* Closes the pipes and waits. Returns the exit status, or 128 plus the signal. */
int process_wait(struct process *child);
/* Kills the child if it still runs, and waits. */
void process_drop(struct process *child);

/* Feeds `input` to the program, appends what it prints, and returns as process_wait does. Any of
 * the three may be NULL. */
int process_run(const struct process_spec *spec, const struct buf *input, struct buf *out,
                struct buf *err);

/* The program's path, which the caller owns, or NULL. Only absolute directories of PATH count. */
char *process_find(const char *name);

/* This process's, at the first call. Make that before other threads create files. */
mode_t process_umask(void);

/* Environments as lists of NAME=VALUE. env_copy takes NULL for this process's own. */
void env_copy(struct strings *out, char *const *env);
const char *env_get(const struct strings *env, const char *name);
/* A NULL value removes the variable. */
void env_set(struct strings *env, const char *name, const char *value);

/* Applies a list, if there is one, of NAME=VALUE to set and NAME to remove. */
void env_change(struct strings *env, const char *const *changes);
