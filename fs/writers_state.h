/* What writers.c, turns.c and steps_memo.c share. */
#pragma once

#include "fs/writers.h"
#include "util/idmap.h"
#include "util/thread.h"

enum {
    THREADS = 64,
    FILES = 64,
};

struct command {
    struct caller caller;
    struct step *step;
    int64_t last_write;
    bool only_opened; /* it has made or emptied files, and nothing else */
    bool is_marked;   /* the step is a mark's */
    uint64_t turn;
    pid_t writer;  /* the thread of its last write */
    int64_t saved; /* `last_write` as the memo has it */
};

struct claim {
    pid_t pid;
    uint64_t started; /* as in struct caller */
    bool descendants;
    struct step *step;
    bool is_orphan; /* an earlier daemon took it, and its process has not claimed it again */
    bool is_saved;  /* with its step's number */
};

/* The next two point into `commands` and `claims`, and are cleared when those lose a member. */

struct known_thread {
    pid_t id;
    int64_t until;
    struct command *command;
    struct step *claimed;
};

struct recent_file {
    uint64_t inode;
    struct command *command;
};

struct writers {
    struct volume *volume;
    char *workspace;
    redact_fn *redact;
    void *context;

    struct lock lock;      /* over the rest */
    struct tape_map *memo; /* of the mount, or NULL */
    struct idmap commands; /* by pid, plus one */
    size_t prune_at;
    VEC(struct claim) claims;
    struct command *latest;
    struct open_marks marks;
    int64_t turns_due; /* when the turns so far would have come, at the steady rate */
    struct known_thread threads[THREADS];
    struct recent_file files[FILES];
};

/* writers.c */

/* Takes the command over. The caller holds the lock. */
void writers_add_command(struct writers *writers, struct command *command);
/* `turn` is the one that it falls in, or 0. */
struct step *writers_new_step(struct writers *writers, const char *kind, const char *label,
                              pid_t pid, uint64_t turn);

/* turns.c */

/* Gives a turn its number, and its step in the journal. Call it with no lock held. */
int turn_begin(struct writers *writers, struct open_mark *turn);

/* steps_memo.c. The caller holds the lock. */

void steps_memo_save_marks(struct writers *writers);
void steps_memo_save_claims(struct writers *writers);
void steps_memo_forget(struct writers *writers, const struct command *command);
