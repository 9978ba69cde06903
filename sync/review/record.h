/* What reviews keep of a workspace in the catalog. It goes with the workspace, and neither a fork
 * nor the workspace's own history has it. A name is given as its fixed start and the rest. */
#pragma once

#include "client/workspace.h"

#define RECORD_PREFIX "of/"

struct record {
    struct view *catalog;
    uint64_t id;
};

int record_open(struct client *client, const struct workspace *workspace, struct record *out);
void record_drop(struct record *record);

/* Appends, sorted, the rest of each name that starts so. */
int record_names(const struct record *record, const char *start, struct strings *out);
/* A missing note is empty, and a missing link NULL. NULL removes either. */
int record_note(const struct record *record, const char *start, const char *rest, struct buf *out);
int record_link(const struct record *record, const char *start, const char *rest,
                struct view **out);
int record_set_note(const struct record *record, const char *start, const char *rest,
                    const struct buf *value);
int record_set_link(const struct record *record, const char *start, const char *rest,
                    struct view *target);
