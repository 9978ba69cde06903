/* A workspace's past: the journal's rows, grouped into steps. */
#pragma once

#include "overlay/volume/volume.h"
#include "util/wire.h"

/* One command's changes to one volume. It gets its number with its first change. */
struct step *step_new(const char *workspace, const char *kind, const char *command, uint32_t pid);
struct step *step_ref(struct step *step);
void step_unref(struct step *step);
DEFINE_DROP(step, step_unref)
const char *step_kind(const struct step *step);
/* Writes it down, so that a successor of this process can go on with it, and returns its number. */
uint64_t step_save(struct volume *volume, struct step *step, struct buf *out);
struct step *step_load(struct wire *in);
/* Only of a step that nobody relabels, such as a claim's. */
const char *step_command(const struct step *step);
/* Its number, or 0 while it has changed nothing. */
uint64_t step_assigned(struct volume *volume, struct step *step);
/* Corrects the command line, for a shell's child that has become the command. */
void step_relabel(struct volume *volume, struct step *step, const char *command);
/* Journals the text just before the step's next change, if it makes one. */
void step_remark(struct volume *volume, struct step *step, const char *text);

enum event {
    EVENT_REFUSED, /* a write or a request that a rule did not allow */
    EVENT_REQUEST, /* a request that went out */
};

/* Journals something that changed no file. */
int history_record(struct volume *volume, const struct actor *actor, enum event event,
                   const char *text);

/* Rows are numbered through the whole store. A moment is the state after the row of that number. */

struct history_op {
    uint64_t row;
    int64_t time;
    /* create, write, attr, mkdir, symlink, mknod, link, unlink, rmdir, rename or exchange; note;
     * or refused, request or remark, whose path is the event's text. */
    char *op;
    char *path;
    char *from;   /* the other path of a rename, exchange or link; else "" */
    uint32_t pid; /* of the writer, which may be any of the step's processes */
};

struct history_step {
    uint64_t number;
    char *kind; /* "" for a command that ran in the mount, else what wsfs did: "undo", "restore" */
    char *command;
    uint32_t pid;
    /* Oldest first, never empty. The moment before the step is ops.items[0].row - 1. Steps that ran
     * at the same time have rows in between each other's. */
    VEC(struct history_op) ops;
};

struct history {
    struct history_step *items; /* by number */
    size_t count, room;
};

/* The steps numbered `first` to `last` that are still kept. */
int history_read(struct volume *volume, uint64_t first, uint64_t last, struct history *out);
/* What is kept of the operations after a moment, by step. */
int history_since(struct volume *volume, uint64_t moment, struct history *out);
void history_drop(struct history *list);

/* The moment that a volume shows. For a scratch copy, the moment at which it was copied. */
uint64_t history_moment(struct volume *volume);
/* A scratch copy as of an earlier moment, from a kept volume or an unchanged copy of one. It costs
 * the rows in between. -ESTALE if they are no longer kept. */
int history_rewind(struct volume *volume, uint64_t moment, struct volume **out);
