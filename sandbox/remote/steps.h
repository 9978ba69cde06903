/* The steps in which a far command's changes enter the journal. No process here has made them, so a
 * step is named after the latest open mark, or else after the command. A mark has one step. */
#pragma once

#include "client/mark.h"
#include "client/workspace.h"

struct far_mark {
    char *id, *text;
};

struct far_steps {
    const char *store, *worktree, *workspace;
    const char *command;

    struct client *client;
    VEC(struct far_mark) marks;
    bool is_open;
};

/* Sets steps->client. */
int far_steps_join(struct far_steps *steps);
/* After an error of the client's. Its views must be gone. */
void far_steps_leave(struct far_steps *steps);

/* Call before each write. */
int far_steps_begin(struct far_steps *steps);
/* Makes the writes durable, and ends the step unless it `may_go_on` under a mark. */
int far_steps_settle(struct far_steps *steps, bool may_go_on);
void far_steps_mark(struct far_steps *steps, const struct step_mark *mark);
