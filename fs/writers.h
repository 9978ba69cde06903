/* Which step each write to a workspace belongs to. A step is one command with all its children. It
 * ends when the command does, after a pause, or at writers_end_steps. Or it is all that a mark
 * covers. Safe from any thread. */
#pragma once

#include <sys/types.h>

#include "fs/marks.h"
#include "fs/memo.h"

struct writers;

/* Replaces the secrets in a command line. */
typedef void redact_fn(void *context, struct buf *text);

/* Borrows the volume. */
struct writers *writers_new(struct volume *volume, const char *workspace, redact_fn *redact,
                            void *context);
void writers_free(struct writers *writers);
/* Goes on with the steps that a mount's memo has open, and keeps it up to date. NULL detaches. */
void writers_attach(struct writers *writers, struct tape_map *memo);
/* Call after a change, which may have given its step a number. */
void writers_save(struct writers *writers);

enum touch {
    TOUCH_OPEN, /* making or emptying a file, as a shell does to redirect a command's output */
    TOUCH_OTHER,
};

/* The step of a change. The thread is 0 for pages that the kernel writes back. Call it with no lock
 * held; the caller gets a reference. */
struct step *writers_step(struct writers *writers, pid_t thread, struct target target,
                          enum touch touch);
/* Tells which file a TOUCH_OPEN with no inode has made. */
void writers_made(struct writers *writers, struct step *step, uint64_t inode);
void writers_end_steps(struct writers *writers);
/* Ends the step of the process that has this TCP port. Call it with no lock held. */
void writers_split(struct writers *writers, uint16_t port);
/* As open_mark_new; no text of the mark is NULL. Call it with no lock held. */
int writers_mark(struct writers *writers, const struct step_mark *given, pid_t caller,
                 pid_t sandbox, const char *mount);

/* Until writers_release, all that the process writes is one new step, and with `descendants` also
 * what they write. A claim outlives the daemon, and its process takes it up by making it again. */
struct step *writers_claim(struct writers *writers, pid_t pid, bool descendants, const char *kind,
                           const char *command);
void writers_release(struct writers *writers, struct step *step);
