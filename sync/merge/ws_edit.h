/* Changing a workspace from within wsfs. Each of these is one new step, so it can be undone. */
#pragma once

#include "client/workspace.h"
#include "sync/merge/outcome.h"

struct revision {
    struct client *client;
    struct checkout *checkout;
    const struct workspace *workspace; /* mounted */
    struct manner manner;
};

struct step_numbers {
    uint64_t *items;
    size_t count, room;
};

/* `spec` is NAME@POINT. With a pathspec .git stays as it is. */
int revise_restore(const struct revision *revision, const char *spec, struct pathspec *pathspec,
                   struct outcome *out);
/* Given no steps it adds the last one that there is something to undo in. It sorts them. */
int revise_undo(const struct revision *revision, struct step_numbers *steps, struct outcome *out);
int revise_update(const struct revision *revision, struct outcome *out);
