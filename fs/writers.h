/* Which step each write to a workspace belongs to. A step is one command with all its children. It
 * ends when the command does, after a pause, or at writers_end_steps. Or it is all that a mark
 * covers. Safe from any thread. */
#pragma once

#include <sys/types.h>

#include "fs/marks.h"

struct writers;

/* Replaces the secrets in a command line. */
typedef void redact_fn(void *context, struct buf *text);

/* Borrows the volume. */
struct writers *writers_new(struct volume *volume, const char *workspace, redact_fn *redact,
                            void *context);
void writers_free(struct writers *writers);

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
 * what they write. */
struct step *writers_claim(struct writers *writers, pid_t pid, bool descendants, const char *kind,
                           const char *command);
void writers_release(struct writers *writers, struct step *step);
